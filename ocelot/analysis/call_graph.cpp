#include "ocelot/analysis/call_graph.h"

#include <algorithm>

namespace ocelot::analysis {
namespace {

void sortWithoutRepeats(std::vector<uint32_t>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace

std::optional<uint32_t> directCallee(const ir::Instruction& instruction) {
  if (instruction.opcode() != ir::Opcode::Call) return std::nullopt;
  const ir::Operand& callee = instruction.at(kCallee).front();
  if (callee.kind != ir::Operand::Kind::Function) return std::nullopt;
  return callee.id;
}

std::vector<uint32_t> directCallees(const ir::Function& function) {
  std::vector<uint32_t> result;
  for (const ir::BasicBlock& block : function.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (const auto callee = directCallee(instruction)) result.push_back(*callee);
    }
  }
  sortWithoutRepeats(result);
  return result;
}

CallGraph::CallGraph(const ir::Module& module)
    : callsIndirectly(module.functions.size()), isRecursive(module.functions.size()) {
  const auto noteAddress = [&](const ir::Operand& operand) {
    if (operand.kind == ir::Operand::Kind::Function && !module.functions[operand.id].isKernel) {
      addressTaken.push_back(operand.id);
    }
  };
  for (const ir::Variable& variable : module.variables) {
    for (const ir::Relocation& relocation : variable.relocations) noteAddress(relocation.target);
  }
  for (const ir::Function& function : module.functions) {
    for (const ir::BasicBlock& block : function.blocks) {
      for (const ir::Instruction& instruction : block.instructions) {
        const bool isCall = instruction.opcode() == ir::Opcode::Call;
        if (isCall && !directCallee(instruction)) callsIndirectly[callees.size()] = true;
        for (const ir::Operand& operand : instruction.operands) {
          if (!isCall || operand.position != kCallee) noteAddress(operand);
        }
      }
    }
    callees.push_back(directCallees(function));
  }
  sortWithoutRepeats(addressTaken);
  for (const std::vector<uint32_t>& cycle : findCycles(callees)) {
    for (const uint32_t function : cycle) isRecursive[function] = true;
  }
}

std::vector<uint32_t> CallGraph::calledFrom(uint32_t root) const {
  return DepthFirst(callees, root).postOrder;
}

std::vector<uint32_t> CallGraph::reachableFrom(uint32_t root) const {
  std::vector<uint32_t> direct = calledFrom(root);
  if (std::ranges::none_of(direct, [&](uint32_t f) { return callsIndirectly[f]; })) return direct;
  Graph graph = callees;
  graph[root].insert(graph[root].end(), addressTaken.begin(), addressTaken.end());
  return DepthFirst(graph, root).postOrder;
}

}  // namespace ocelot::analysis
