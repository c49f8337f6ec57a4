// Whether a program's files load, and whether the CUDA runtimes in them can be taken over.

#include <elf.h>

#include <algorithm>
#include <filesystem>

#include "hydrazine/byte_reader.h"
#include "hydrazine/mapped_file.h"
#include "ocelot/loading/stand_ins.h"
#include "ocelot/parser/fat_binary.h"
#include "ocelot/tools/doctor/checks.h"
#include "ocelot/tools/programs.h"

namespace ocelot::tools {
namespace {

namespace fs = std::filesystem;
using hydrazine::ElfFile;

enum class Hook : uint8_t { Absent, Called, Defined };

/// A library is taken over when it calls `__gmon_start__`, unless the program defines that.
Hook hookOf(const ElfFile& file) {
  const auto symbols = file.symbols(".dynsym");
  const auto hook = std::ranges::find(symbols, "__gmon_start__", &ElfFile::Symbol::name);
  if (hook == symbols.end()) {
    return Hook::Absent;
  }
  return hook->isDefined ? Hook::Defined : Hook::Called;
}

bool isOurs(const NeededLibrary& library) {
  return library.name == loading::kDriverName || library.name.starts_with("libocelot") ||
         fs::path(library.path).parent_path() == loading::standInFolder();
}

class ProgramCheck {
 public:
  ProgramCheck(const std::string& path, const ElfFile& program, Report& report)
      : path_(path), program_(program), report_(report) {}

  void run() {
    checkFile(path_, program_);
    if (program_.findSection(".dynamic")) {
      exportLibraryPath();
      for (const NeededLibrary& library : neededLibraries(path_)) {
        checkLibrary(library);
      }
    }
    if (!usesCuda_) {
      report_.note(path_ + " shows no use of CUDA. If it opens libraries as it runs, as Python " +
                   "does, give each of those to `ocelot doctor`");
    } else if ((fs::status(path_).permissions() & (fs::perms::set_uid | fs::perms::set_gid)) !=
               fs::perms::none) {
      report_.problem(path_ + " is set-user-ID or set-group-ID, so the dynamic linker may ignore " +
                      "Ocelot's libraries. Run a copy without those permissions");
    }
  }

 private:
  void checkLibrary(const NeededLibrary& library) {
    const bool isRuntime = library.name.starts_with("libcudart.so.");
    if (const auto advice = loading::closedLibraryAdvice(library.name)) {
      usesCuda_ = true;
      report_.problem(library.name + ", which " + path_ + " needs, " + *advice);
    } else if (library.path.empty() && !isRuntime) {
      report_.problem(library.name + " is not found. Add its folder to LD_LIBRARY_PATH");
    } else if (!library.path.empty() && !isOurs(library)) {
      const hydrazine::MappedFile mapped(library.path);
      checkFile(library.path, ElfFile(mapped.bytes()));
    }
  }

  void checkFile(const std::string& name, const ElfFile& file) {
    if (const auto advice = loading::closedLibraryAdvice(name)) {
      usesCuda_ = true;
      return report_.problem(name + " " + *advice);
    }
    if (const auto copy = loading::findRuntimeCopy(file)) {
      usesCuda_ = true;
      checkRuntimeCopy(*copy, name, file);
    } else if (loading::holdsStrippedRuntime(file)) {
      usesCuda_ = true;
      report_.problem(name + " " + loading::strippedAdvice());
    }
    usesCuda_ |= checkImports(name, file, report_);
    usesCuda_ |= checkEmbeddedKernels(name, file, report_);
  }

  void checkRuntimeCopy(const loading::RuntimeCopy& copy, const std::string& name,
                        const ElfFile& file) {
    if (const std::string_view cause = obstacleFor(file); !cause.empty()) {
      return report_.problem(fmt::format("the CUDA runtime in {} cannot be taken over: {}. {}",
                                         name, cause, loading::relinkAdvice()));
    }
    try {
      loading::runtimeStandIn(copy.major);
    } catch (const hydrazine::Error& error) {
      return report_.problem(name + " holds a CUDA runtime, but " + error.what());
    }
    report_.good(
        fmt::format("{} holds the runtime of CUDA {}, which is taken over", name, copy.major));
    checkCallsInto(copy, name, file, report_);
  }

  std::string_view obstacleFor(const ElfFile& file) const {
    if (&file == &program_ && file.findSection(".interp")) {
      return {};
    }
    if (file.dynamicStrings(DT_NEEDED).empty()) {
      return "it is linked with -static";
    }
    if (hookOf(file) != Hook::Called) {
      return "it is linked with -nostartfiles";
    }
    return hookOf(program_) == Hook::Defined ? "the program is linked with -pg" : "";
  }

  const std::string& path_;
  const ElfFile& program_;
  Report& report_;
  bool usesCuda_ = false;
};

bool isDeviceCode(const std::string& path, parser::Bytes bytes) {
  if (ElfFile::hasMagic(bytes)) {
    return hydrazine::ByteReader(bytes, "ELF file").read<Elf64_Ehdr>(0).e_machine == EM_CUDA;
  }
  return parser::kindOf(bytes) == parser::ImageKind::FatBinary || path.ends_with(".ptx");
}

}  // namespace

void checkProgram(const std::string& path, Report& report) {
  const hydrazine::MappedFile mapped(path);
  if (isDeviceCode(path, mapped.bytes())) {
    return checkKernelFile(path, report);
  }
  if (!ElfFile::hasMagic(mapped.bytes())) {
    throw hydrazine::Error(path + " is not a compiled program or library. For a script, name " +
                           "the programs that it starts or the libraries that it loads");
  }
  const ElfFile file(mapped.bytes());
  if (file.sections().empty() || file.findSection(".rela.text")) {
    throw hydrazine::Error(path + " is not linked yet, or has lost its section headers");
  }
  ProgramCheck(path, file, report).run();
}

}  // namespace ocelot::tools
