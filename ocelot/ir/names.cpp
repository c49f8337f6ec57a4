#include "ocelot/ir/names.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include "ocelot/ir/walk.h"

namespace ocelot::ir {

void makeNamesUnique(const Module& module, Function& function) {
  boost::unordered_flat_set<std::string_view, std::hash<std::string_view>> taken;
  taken.reserve(function.registers.size() + function.variables.size() + function.blocks.size());
  forEachOperand(function, [&](const Operand& operand) {
    if (operand.kind == Operand::Kind::Global) taken.insert(module.variables[operand.id].name);
    if (operand.kind == Operand::Kind::Function) taken.insert(module.functions[operand.id].name);
  });

  unsigned serial = 0;
  const auto claim = [&](std::string& name) {
    const size_t length = name.size();
    while (length != 0 && !taken.insert(name).second) {
      name.resize(length);
      name += '$' + std::to_string(++serial);
    }
  };
  for (Variable& variable : function.variables) claim(variable.name);
  for (Register& reg : function.registers) claim(reg.name);
  for (BasicBlock& block : function.blocks) claim(block.label);
}

}  // namespace ocelot::ir
