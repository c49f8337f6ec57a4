// Whether Ocelot has the CUDA functions that a file calls.

#include <elf.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "hydrazine/byte_reader.h"
#include "ocelot/loading/stand_ins.h"
#include "ocelot/tools/doctor/checks.h"

namespace ocelot::tools {
namespace {

using hydrazine::ElfFile;

struct Export {
  std::string_view name;
  bool implemented;
};

#define OCELOT_IMPLEMENTED(name) {#name, true},
#define OCELOT_PER_THREAD(variant, plain) {#variant, true},
#define OCELOT_UNSUPPORTED(name) {#name, false},

constexpr Export kDriver[] = {
#include <driver/exports.inc>
};

constexpr Export kRuntime13[] = {
#include <runtime/exports.inc>
};

std::span<const Export> runtimeExports([[maybe_unused]] int major) {
#ifdef OCELOT_HAS_RUNTIME_12
  static constexpr Export kRuntime12[] = {
#include <runtime12/exports.inc>
  };
  if (major == 12) {
    return kRuntime12;
  }
#endif
  return kRuntime13;
}

const Export* findExport(std::span<const Export> exports, std::string_view name) {
  const auto found = std::ranges::find(exports, name, &Export::name);
  return found != exports.end() ? &*found : nullptr;
}

void reportCall(const std::string& name, std::string_view function, Report& report) {
  report.problem(fmt::format("{} calls {}, which is not supported: if reached, it returns an error",
                             name, function));
}

bool hasPrefix(std::string_view name, std::string_view prefix) {
  return name.size() > prefix.size() && name.starts_with(prefix) &&
         std::isupper(static_cast<unsigned char>(name[prefix.size()]));
}

void checkImportsFrom(std::string_view library, std::span<const Export> exports,
                      std::initializer_list<std::string_view> prefixes, const std::string& name,
                      const ElfFile& file, Report& report) {
  report.good(fmt::format("{} links with {}, which Ocelot provides", name, library));
  for (const ElfFile::Symbol& symbol : file.symbols(".dynsym")) {
    const auto begins = [&](std::string_view prefix) { return hasPrefix(symbol.name, prefix); };
    if (symbol.isDefined || std::ranges::none_of(prefixes, begins)) {
      continue;
    }
    if (const Export* ours = findExport(exports, symbol.name); !ours) {
      report.note(
          fmt::format("{} imports {}, which Ocelot's {} lacks. Unless another library has "
                      "it, the program stops there",
                      name, symbol.name, library));
    } else if (!ours->implemented) {
      reportCall(name, symbol.name, report);
    }
  }
}

/// Those of `functions` that x86-64's direct `call` or `jmp` reaches from outside `skipped`.
std::set<std::string_view> calledAmong(const std::map<uint64_t, std::string_view>& functions,
                                       const ElfFile::Section& text,
                                       std::pair<uint64_t, uint64_t> skipped) {
  constexpr uint8_t kCall = 0xe8;
  constexpr uint8_t kJump = 0xe9;
  constexpr size_t kLength = 5;
  const hydrazine::ByteReader code(text.contents, "code");
  std::set<std::string_view> called;
  for (size_t offset = 0; offset + kLength <= code.size(); ++offset) {
    const uint64_t address = text.address + offset;
    const bool transfers = text.contents[offset] == kCall || text.contents[offset] == kJump;
    if (transfers && (address < skipped.first || address >= skipped.second)) {
      const auto target = functions.find(address + kLength + code.read<int32_t>(offset + 1));
      if (target != functions.end()) {
        called.insert(target->second);
      }
    }
  }
  return called;
}

}  // namespace

bool checkImports(const std::string& name, const ElfFile& file, Report& report) {
  constexpr std::string_view kRuntimeName = "libcudart.so.";
  bool any = false;
  for (const std::string_view library : file.dynamicStrings(DT_NEEDED)) {
    if (library == loading::kDriverName) {
      checkImportsFrom(library, kDriver, {"cu"}, name, file, report);
    } else if (library == "libocelot.so") {
      checkImportsFrom(library, kDriver, {"cu"}, name, file, report);
      checkImportsFrom(library, kRuntime13, {"cuda", "__cuda"}, name, file, report);
    } else if (library.starts_with(kRuntimeName)) {
      const int major = std::atoi(std::string(library.substr(kRuntimeName.size())).c_str());
      try {
        loading::runtimeStandIn(major);
        checkImportsFrom(library, runtimeExports(major), {"cuda", "__cuda"}, name, file, report);
      } catch (const hydrazine::Error& error) {
        report.problem(fmt::format("{} needs {}, but {}", name, library, error.what()));
      }
    } else {
      continue;
    }
    any = true;
  }
  return any;
}

void checkCallsInto(const loading::RuntimeCopy& copy, const std::string& name, const ElfFile& file,
                    Report& report) {
  std::map<uint64_t, std::string_view> unsupported;
  std::pair<uint64_t, uint64_t> runtime(UINT64_MAX, 0);
  for (const auto& [function, address, room] : copy.functions) {
    if (const Export* ours = findExport(runtimeExports(copy.major), function)) {
      runtime = {std::min(runtime.first, address), std::max(runtime.second, address + room)};
      if (!ours->implemented) {
        unsupported[address] = function;
      }
    }
  }
  if (const ElfFile::Section* text = file.findSection(".text")) {
    for (const std::string_view function : calledAmong(unsupported, *text, runtime)) {
      reportCall(name, function, report);
    }
  }
}

}  // namespace ocelot::tools
