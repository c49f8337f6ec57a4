#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

using Kind = ir::Operand::Kind;

/// Calls `visit` with each reference to a register, or to a variable.
template <typename Visit>
void forEachReference(ir::Function& function, Kind kind, Visit visit) {
  const auto visitAll = [&](std::vector<ir::Operand>& operands) {
    for (ir::Operand& operand : operands) {
      if (operand.kind == kind) visit(operand.id);
    }
  };
  visitAll(function.parameters);
  visitAll(function.results);
  for (ir::BasicBlock& block : function.blocks) {
    for (ir::Instruction& instruction : block.instructions) {
      if (kind == Kind::Register && instruction.guard) visit(instruction.guard->predicate);
      visitAll(instruction.operands);
    }
  }
}

/// Returns whether there was any to remove.
template <typename Declaration>
bool removeUnused(ir::Function& function, Kind kind, std::vector<Declaration>& declarations) {
  std::vector<bool> used(declarations.size());
  forEachReference(function, kind, [&](uint32_t id) { used[id] = true; });

  std::vector<Declaration> kept;
  std::vector<uint32_t> newId(used.size());
  for (uint32_t id = 0; id < used.size(); ++id) {
    newId[id] = kept.size();
    if (used[id]) kept.push_back(std::move(declarations[id]));
  }
  declarations = std::move(kept);
  forEachReference(function, kind, [&](uint32_t& id) { id = newId[id]; });
  return declarations.size() != used.size();
}

}  // namespace

Preserved removeUnusedDeclarations(Unit& unit) {
  ir::Function& function = unit.function;
  const bool registers = removeUnused(function, Kind::Register, function.registers);
  const bool variables = removeUnused(function, Kind::Variable, function.variables);
  return registers || variables ? Preserved::ControlFlow : Preserved::Everything;
}

}  // namespace ocelot::transforms
