#include "ocelot/tools/ptx/prune.h"

#include "ocelot/analysis/call_graph.h"
#include "ocelot/ir/walk.h"

namespace ocelot::tools::ptx {
namespace {

/// Keeps the symbols whose flag, counted from `first`, is set. Returns their new ids.
template <typename Symbol>
std::vector<uint32_t> compact(std::vector<Symbol>& symbols, const std::vector<bool>& needed,
                              size_t first) {
  std::vector<uint32_t> ids;
  std::vector<Symbol> kept;
  for (size_t i = 0; i < symbols.size(); ++i) {
    ids.push_back(kept.size());
    if (needed[first + i]) kept.push_back(std::move(symbols[i]));
  }
  symbols = std::move(kept);
  return ids;
}

}  // namespace

void prune(ir::Module& module, const std::vector<uint32_t>& functions) {
  using Kind = ir::Operand::Kind;
  // The nodes are the functions, the variables, all that a pointer may reach, and a root.
  const uint32_t firstVariable = module.functions.size();
  const uint32_t pointees = firstVariable + module.variables.size();
  const analysis::CallGraph calls(module);
  analysis::Graph uses(pointees);
  uses.push_back(calls.addressTaken);
  uses.push_back(functions);
  const auto note = [&](uint32_t user, const ir::Operand& operand) {
    if (operand.kind == Kind::Function) uses[user].push_back(operand.id);
    if (operand.kind == Kind::Global) uses[user].push_back(firstVariable + operand.id);
  };
  for (uint32_t id = 0; id < firstVariable; ++id) {
    ir::forEachOperand(module.functions[id], [&](const ir::Operand& each) { note(id, each); });
    if (calls.callsIndirectly[id]) uses[id].push_back(pointees);
  }
  for (uint32_t id = 0; id < module.variables.size(); ++id) {
    for (const ir::Relocation& each : module.variables[id].relocations) {
      note(firstVariable + id, each.target);
    }
  }

  std::vector<bool> needed(uses.size());
  const analysis::DepthFirst walk(uses, pointees + 1);
  for (const uint32_t node : walk.preOrder) needed[node] = true;
  const std::vector<uint32_t> functionIds = compact(module.functions, needed, 0);
  const std::vector<uint32_t> variableIds = compact(module.variables, needed, firstVariable);
  ir::forEachOperand(module, [&](ir::Operand& operand) {
    if (operand.kind == Kind::Function) operand.id = functionIds[operand.id];
    if (operand.kind == Kind::Global) operand.id = variableIds[operand.id];
  });
}

}  // namespace ocelot::tools::ptx
