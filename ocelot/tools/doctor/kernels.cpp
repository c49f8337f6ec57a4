// Whether there is PTX for a file's kernels, and whether Ocelot can execute all of it.

#include <elf.h>

#include <functional>
#include <map>

#include "hydrazine/byte_reader.h"
#include "hydrazine/text.h"
#include "ocelot/analysis/call_graph.h"
#include "ocelot/executive/host/host_module.h"
#include "ocelot/executive/services/refusal.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/images.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/semantics/operation.h"
#include "ocelot/tools/doctor/checks.h"

namespace ocelot::tools {
namespace {

using hydrazine::ByteReader;
using hydrazine::ElfFile;

/// What nvcc's code registers. Version 2 stands for the objects of a device link.
struct Wrapper {
  uint32_t magic = 0x466243b1;
  uint32_t version = 2;
  const void* fatBinary = nullptr;
  const void* const* objects = nullptr;
};

bool isRefused(const executive::Kernel& kernel, const ir::Instruction& instruction) {
  return !instruction.does(ir::Terminates | ir::Synchronises) &&
         !executive::callsDeviceFunction(kernel, instruction) &&
         !semantics::findOperation(instruction) &&
         executive::isRefusal(executive::findService(kernel, instruction));
}

/// The first thing within the kernel's reach that Ocelot lacks; empty if there is none.
std::string obstacleIn(const executive::Kernel& kernel, uint32_t index,
                       const analysis::CallGraph& calls) try {
  const ir::Module& module = kernel.module();
  for (const uint32_t reached : calls.reachableFrom(index)) {
    if (!module.functions[reached].isDefined()) {
      continue;
    }
    for (const auto& block :
         kernel.function(reached, executive::Preparation::Faithful).code.blocks) {
      for (const ir::Instruction& instruction : block.instructions) {
        if (isRefused(kernel, instruction)) {
          const auto callee = analysis::directCallee(instruction);
          return fmt::format("the {} {} at line {} of its PTX is not supported",
                             callee ? "function" : "instruction",
                             callee ? module.functions[*callee].name : instruction.mnemonic->text,
                             instruction.line);
        }
      }
    }
  }
  return {};
} catch (const hydrazine::Error& error) {
  return error.what();
}

/// Loads modules as a program would, and counts the kernels that can run.
class KernelCheck {
 public:
  KernelCheck(const std::string& name, Report& report)
      : name_(name),
        report_(report),
        context_(runtime::Platform::initialise().device(0).usePrimary()) {}

  void add(const std::function<ir::Module()>& read) {
    try {
      checkModule(std::make_shared<const ir::Module>(read()));
    } catch (const hydrazine::Error& error) {
      report_.problem(name_ + ": " + error.what());
    }
  }

  void finish() {
    if (runnable_ != 0) {
      report_.good(fmt::format("{} has PTX for {} that Ocelot can run", name_,
                               hydrazine::counted(runnable_, "kernel")));
    }
  }

 private:
  void checkModule(const std::shared_ptr<const ir::Module>& module) {
    executive::Variables managed;
    const auto loaded = context_->device().load(module, managed);
    const analysis::CallGraph calls(*module);
    for (uint32_t index = 0; index < module->functions.size(); ++index) {
      const auto function = loaded->findFunction(module->functions[index].name);
      if (!function) {
        continue;
      }
      const executive::Kernel& kernel = executive::kernelOf(*function);
      if (const std::string obstacle = obstacleIn(kernel, index, calls); !obstacle.empty()) {
        report_.problem(fmt::format("{}: kernel {}: {}", name_, kernel.displayName(), obstacle));
      } else {
        ++runnable_;
      }
    }
  }

  const std::string& name_;
  Report& report_;
  std::shared_ptr<runtime::Context> context_;
  size_t runnable_ = 0;
};

/// The pointers that the dynamic linker sets in a section, by their addresses.
std::map<uint64_t, uint64_t> relocationsIn(const ElfFile& file, const ElfFile::Section& section) {
  std::map<uint64_t, uint64_t> pointers;
  if (const ElfFile::Section* table = file.findSection(".rela.dyn")) {
    const auto symbols = file.symbols(".dynsym");
    const ByteReader entries(table->contents, "table of relocations");
    for (size_t offset = 0; offset < entries.size(); offset += sizeof(Elf64_Rela)) {
      const auto entry = entries.read<Elf64_Rela>(offset);
      if (entry.r_offset - section.address < section.contents.size()) {
        const size_t symbol = ELF64_R_SYM(entry.r_info) - 1;
        pointers[entry.r_offset] =
            entry.r_addend + (symbol < symbols.size() ? symbols[symbol].address : 0);
      }
    }
  }
  return pointers;
}

/// Null if the address is not in that section.
const void* contentsAt(const ElfFile& file, std::string_view sectionName, uint64_t address) {
  const ElfFile::Section* section = file.findSection(sectionName);
  const bool inside = section && address - section->address < section->contents.size();
  return inside ? &section->contents[address - section->address] : nullptr;
}

}  // namespace

bool checkEmbeddedKernels(const std::string& name, const ElfFile& file, Report& report) {
  const ElfFile::Section* section = file.findSection(".nvFatBinSegment");
  if (!section) {
    return false;
  }
  KernelCheck check(name, report);
  const auto relocations = relocationsIn(file, *section);
  const ByteReader wrappers(section->contents, "list of fat binaries");
  std::vector<const void*> relocatable;
  for (size_t offset = 0; offset + sizeof(Wrapper) <= wrappers.size(); offset += alignof(Wrapper)) {
    const auto wrapper = wrappers.read<Wrapper>(offset);
    if (wrapper.magic != Wrapper().magic || wrapper.version != 1) {
      continue;
    }
    const auto set = relocations.find(section->address + offset + offsetof(Wrapper, fatBinary));
    const uint64_t address =
        set != relocations.end() ? set->second : reinterpret_cast<uint64_t>(wrapper.fatBinary);
    if (const void* object = contentsAt(file, "__nv_relfatbin", address)) {
      relocatable.push_back(object);
    } else if (const void* whole = contentsAt(file, ".nv_fatbin", address)) {
      const Wrapper moved{.version = 1, .fatBinary = whole};
      check.add([&] { return runtime::readImage(&moved); });
    }
  }
  if (!relocatable.empty()) {
    relocatable.push_back(nullptr);
    const Wrapper linked{.objects = relocatable.data()};
    check.add([&] { return runtime::readImage(&linked); });
  }
  check.finish();
  return true;
}

void checkKernelFile(const std::string& path, Report& report) {
  KernelCheck check(path, report);
  check.add([&] { return runtime::readImageFile(path); });
  check.finish();
}

}  // namespace ocelot::tools
