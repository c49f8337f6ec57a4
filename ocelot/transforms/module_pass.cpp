#include "ocelot/transforms/module_pass.h"

#include <algorithm>
#include <utility>

namespace ocelot::transforms {

bool isUnderstood(const ir::Function& function) {
  const auto lacksSupport = [](const ir::BasicBlock& block) {
    return std::ranges::count(block.instructions, ir::Opcode::Unsupported,
                              &ir::Instruction::opcode) != 0;
  };
  return function.isDefined() && std::ranges::none_of(function.blocks, lacksSupport);
}

ModulePass onEachFunction(Pass pass) {
  return [pass = std::move(pass)](ir::Module& module) {
    for (ir::Function& function : module.functions) {
      if (isUnderstood(function)) run(pass, module, function);
    }
  };
}

}  // namespace ocelot::transforms
