#include "ocelot/ir/names.h"

#include <boost/unordered/unordered_flat_set.hpp>
#include <map>

#include "ocelot/ir/name_hash.h"
#include "ocelot/ir/walk.h"

namespace ocelot::ir {

bool isPrintersName(std::string_view name) {
  if (!name.starts_with('$')) return false;
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return stem != name && (stem == "$prototype" || stem == "$targets" || stem == "$inlined");
}

void makeNamesUnique(const Module& module, Function& function) {
  boost::unordered_flat_set<std::string_view, NameHash> taken;
  taken.reserve(function.registers.size() + function.variables.size() + function.blocks.size());
  std::map<Special, std::string> specials;
  forEachOperand(function, [&](const Operand& operand) {
    if (operand.kind == Operand::Kind::Special && !specials.contains(operand.special())) {
      const std::string_view name = specials[operand.special()] = nameOf(operand.special());
      taken.insert(name.substr(0, name.find('.')));
    }
    if (operand.kind == Operand::Kind::Global) taken.insert(module.variables[operand.id].name);
    if (operand.kind == Operand::Kind::Function) taken.insert(module.functions[operand.id].name);
  });

  unsigned serial = 0;
  const auto claim = [&](std::string& name) {
    const size_t length = name.size();
    while (length != 0 && (isPrintersName(name) || !taken.insert(name).second)) {
      name.resize(length);
      name += '$' + std::to_string(++serial);
    }
  };
  for (Variable& variable : function.variables) claim(variable.name);
  for (Register& reg : function.registers) claim(reg.name);
  for (BasicBlock& block : function.blocks) claim(block.label);
}

}  // namespace ocelot::ir
