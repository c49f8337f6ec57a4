#include "ocelot/ir/module.h"

#include <algorithm>

namespace ocelot::ir {

std::span<const Operand> Instruction::at(unsigned position) const {
  const auto isThere = [&](const Operand& operand) {
    return operand.position == position && !operand.implicit;
  };
  const auto first = std::ranges::find_if(operands, isThere);
  return {first, std::find_if_not(first, operands.end(), isThere)};
}

RegisterId Function::addRegister(Type type) {
  // No declared name has a dot, so this one is free. The printer makes it an identifier.
  const auto id = static_cast<RegisterId>(registers.size());
  registers.push_back({"%t." + std::to_string(id), type});
  return id;
}

}  // namespace ocelot::ir
