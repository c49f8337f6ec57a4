#include "ocelot/transforms/link.h"

#include <fmt/core.h>

#include <set>

#include "hydrazine/log.h"
#include "ocelot/ir/printer.h"
#include "ocelot/ir/walk.h"
#include "ocelot/tools/ptx/commands.h"
#include "ocelot/tools/ptx/output.h"
#include "ocelot/tools/ptx/selection.h"

namespace ocelot::tools::ptx {
namespace {

/// What every device supplies to kernels: printing, the heap, assertions and the device runtime.
bool isSupplied(std::string_view name) {
  return name == "vprintf" || name == "malloc" || name == "free" || name == "__assertfail" ||
         name.starts_with("cuda") || name.starts_with("__cuda");
}

/// The symbols that are used but not defined, sorted.
std::vector<std::string> undefinedIn(const ir::Module& module) {
  std::set<std::string> names;
  ir::forEachOperand(module, [&](const ir::Operand& operand) {
    if (operand.kind == ir::Operand::Kind::Function) {
      const ir::Function& function = module.functions[operand.id];
      if (!function.isDefined() && !isSupplied(function.name)) names.insert(function.name);
    } else if (operand.kind == ir::Operand::Kind::Global) {
      const ir::Variable& variable = module.variables[operand.id];
      const bool isDynamicShared = variable.space == ir::Space::Shared && variable.count == 0;
      if (variable.linkage == ir::Linkage::Extern && !isDynamicShared) names.insert(variable.name);
    }
  });
  return {names.begin(), names.end()};
}

}  // namespace

int link(const Options& options) {
  if (options.target == "all") throw UsageError("only modules for one --target can be linked");
  std::vector<ir::Module> modules;
  for (const Source& source : selectSources(options)) modules.push_back(source.parse());
  ir::Module linked = transforms::link(std::move(modules));
  KernelFilter filter(options.kernels);
  filter.apply(linked);
  filter.finish();

  const std::vector<std::string> undefined = undefinedIn(linked);
  if (options.undefined) {
    std::string lines;
    for (const std::string& name : undefined) lines += name + '\n';
    writeOutput(options, lines);
    return undefined.empty() ? 0 : kFailureStatus;
  }
  writeOutput(options, ir::print(linked));
  if (!undefined.empty()) hydrazine::logWarning("still undefined: " + someOf(undefined));
  return 0;
}

}  // namespace ocelot::tools::ptx
