#include <fmt/core.h>

#include <map>

#include "hydrazine/log.h"
#include "hydrazine/text.h"
#include "ocelot/ir/verifier.h"
#include "ocelot/tools/ptx/commands.h"
#include "ocelot/tools/ptx/output.h"
#include "ocelot/tools/ptx/selection.h"

namespace ocelot::tools::ptx {
namespace {

using hydrazine::counted;

/// Warns once of each instruction that Ocelot cannot execute, and returns a line of summary.
std::string review(const ir::Module& module, const std::string& target) {
  size_t functions = 0;
  size_t instructions = 0;
  std::map<std::string_view, size_t> unsupported;
  for (const ir::Function& function : module.functions) {
    functions += function.isDefined() && !function.isKernel;
    for (const ir::BasicBlock& block : function.blocks) {
      instructions += block.instructions.size();
      for (const ir::Instruction& each : block.instructions) {
        if (each.opcode() == ir::Opcode::Unsupported && ++unsupported[each.mnemonic->text] == 1) {
          hydrazine::logWarning(
              fmt::format("{}:{}: Ocelot cannot execute {}, and does not check its operands",
                          module.name, each.line, each.mnemonic->text));
        }
      }
    }
  }
  return fmt::format("{}: ok: PTX {}.{} for {}, {}, {}, {}\n", module.name, module.versionMajor,
                     module.versionMinor, target, counted(kernelsOf(module).size(), "kernel"),
                     counted(functions, "function"), counted(instructions, "instruction"));
}

}  // namespace

int check(const Options& options) {
  bool failed = false;
  const auto carryingOn = [&](const auto& step) {
    try {
      step();
    } catch (const hydrazine::Error& error) {
      hydrazine::logError(error.what());
      failed = true;
    }
  };

  KernelFilter filter(options.kernels);
  std::string report;
  Options single = options;
  if (single.target.empty()) single.target = "all";
  for (const std::string& file : options.files) {
    single.files = {file};
    carryingOn([&] {
      for (const Source& source : selectSources(single)) {
        carryingOn([&] {
          ir::Module module = source.parse();
          ir::verify(module);
          if (filter.apply(module)) report += review(module, source.target);
        });
      }
    });
  }
  if (!failed) filter.finish();
  if (!failed || options.output.empty()) writeOutput(options, report);
  return failed ? kFailureStatus : 0;
}

}  // namespace ocelot::tools::ptx
