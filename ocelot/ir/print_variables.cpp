#include "ocelot/ir/print_variables.h"

#include <algorithm>

#include "ocelot/ir/print_declaration.h"

namespace ocelot::ir {
namespace {

bool namesOtherVariable(const Relocation& relocation, uint32_t owner) {
  return relocation.target.kind == Operand::Kind::Global && relocation.target.id != owner;
}

struct Order {
  std::vector<uint32_t> ids;
  bool hasCycle = false;
};

/// The variables that are not `announced`, each after those of them that its initialiser names.
Order declarationOrder(const Module& module, const std::vector<uint32_t>& announced) {
  enum class State : uint8_t { Unseen, Open, Placed };
  Order order;
  std::vector<State> states(module.variables.size());
  for (const uint32_t id : announced) states[id] = State::Placed;
  std::vector<std::pair<uint32_t, size_t>> stack;
  const auto enter = [&](uint32_t id) {
    order.hasCycle |= states[id] == State::Open;
    if (states[id] != State::Unseen) return;
    stack.emplace_back(id, 0);
    states[id] = State::Open;
  };
  for (uint32_t root = 0; root < states.size(); ++root) {
    for (enter(root); !stack.empty();) {
      const auto [id, next] = stack.back();
      const std::vector<Relocation>& relocations = module.variables[id].relocations;
      if (next == relocations.size()) {
        order.ids.push_back(id);
        states[id] = State::Placed;
        stack.pop_back();
        continue;
      }
      ++stack.back().second;
      if (namesOtherVariable(relocations[next], id)) enter(relocations[next].target.id);
    }
  }
  return order;
}

/// Only an earlier `.extern` can break a cycle, and only a variable that others see can have one.
std::vector<uint32_t> cycleBreakers(const Module& module) {
  std::vector<uint32_t> ids;
  for (uint32_t id = 0; id < module.variables.size(); ++id) {
    const Variable& variable = module.variables[id];
    const auto namesOther = [&](const Relocation& each) { return namesOtherVariable(each, id); };
    if (variable.linkage != Linkage::Internal &&
        std::ranges::any_of(variable.relocations, namesOther)) {
      ids.push_back(id);
    }
  }
  return ids;
}

}  // namespace

std::string printVariables(const Module& module) {
  std::vector<uint32_t> announced;
  Order order = declarationOrder(module, announced);
  if (order.hasCycle) {
    announced = cycleBreakers(module);
    order = declarationOrder(module, announced);
    order.ids.insert(order.ids.end(), announced.begin(), announced.end());
  }
  std::string text;
  for (const uint32_t id : announced) {
    Variable variable = module.variables[id];
    variable.linkage = Linkage::Extern;
    variable.initializer.clear();
    variable.relocations.clear();
    text += printDeclaration(module, variable) + ";\n";
  }
  for (const uint32_t id : order.ids)
    text += printDeclaration(module, module.variables[id]) + ";\n";
  return text;
}

}  // namespace ocelot::ir
