#include "ocelot/ir/signature.h"

#include <algorithm>

namespace ocelot::ir {

Prototype prototypeOf(const Function& function) {
  const auto describe = [&](const std::vector<Operand>& operands) {
    std::vector<Variable> variables;
    for (const Operand& operand : operands) {
      variables.push_back(operand.isRegister() ? Variable{.space = Space::Reg,
                                                          .type = operand.type,
                                                          .alignment = bytesOf(operand.type)}
                                               : function.variables[operand.id]);
    }
    return variables;
  };
  return {describe(function.results), describe(function.parameters), function.noReturn};
}

bool sameSignature(const Function& a, const Function& b) {
  const auto sameSizes = [](const std::vector<Variable>& x, const std::vector<Variable>& y) {
    return std::ranges::equal(x, y, {}, &Variable::bytes, &Variable::bytes);
  };
  const Prototype first = prototypeOf(a);
  const Prototype second = prototypeOf(b);
  return sameSizes(first.results, second.results) && sameSizes(first.parameters, second.parameters);
}

}  // namespace ocelot::ir
