#include "ocelot/analysis/control_flow.h"

#include "ocelot/analysis/graph.h"

namespace ocelot::analysis {

bool fallsThrough(const ir::BasicBlock& block) {
  if (block.instructions.empty()) return true;
  const ir::Instruction& last = block.instructions.back();
  return !last.does(ir::Terminates) || last.guard.has_value();
}

ControlFlow::ControlFlow(const ir::Function& function)
    : successors(function.blocks.size()), canLeave(function.blocks.size()) {
  const size_t count = function.blocks.size();
  if (count == 0) return;

  std::vector<ir::BlockId> lastSource(count, kNoBlock);
  for (ir::BlockId id = 0; id < count; ++id) {
    const auto addEdge = [&](ir::BlockId target) {
      if (lastSource[target] != id) successors[id].push_back(target);
      lastSource[target] = id;
    };
    const ir::BasicBlock& block = function.blocks[id];
    if (!block.instructions.empty() && block.instructions.back().does(ir::Terminates)) {
      for (const ir::Operand& operand : block.instructions.back().operands) {
        if (operand.kind == ir::Operand::Kind::Label) addEdge(operand.id);
      }
      canLeave[id] = successors[id].empty();
    }
    if (fallsThrough(block) && id + 1 < count) addEdge(id + 1);
  }

  predecessors = reversed(successors);
  const DepthFirst walk(successors, 0);
  reversePostOrder.assign(walk.postOrder.rbegin(), walk.postOrder.rend());
}

}  // namespace ocelot::analysis
