#include "ocelot/analysis/liveness.h"

#include <ranges>

namespace ocelot::analysis {

void Liveness::stepBack(const ir::Instruction& instruction, hydrazine::BitSet& live) {
  if (instruction.guard) {
    live.set(instruction.guard->predicate);
  } else {
    for (const ir::Operand& operand : instruction.operands) {
      if (operand.isRegister() && operand.written) live.reset(operand.id);
    }
  }
  for (const ir::Operand& operand : instruction.operands) {
    if (operand.isRegister() && !operand.written) live.set(operand.id);
  }
}

Liveness::Liveness(const ir::Function& function, const ControlFlow& flow)
    : liveIn(function.blocks.size(), hydrazine::BitSet(function.registers.size())),
      liveOut(liveIn) {
  for (const ir::BlockId block : flow.reversePostOrder) {
    if (!flow.canLeave[block]) continue;
    for (const ir::Operand& result : function.results) {
      if (result.isRegister()) liveOut[block].set(result.id);
    }
  }

  std::vector<bool> stale(function.blocks.size(), true);
  hydrazine::BitSet live;
  for (bool changed = true; changed;) {
    changed = false;
    for (const ir::BlockId block : std::views::reverse(flow.reversePostOrder)) {
      if (!stale[block]) continue;
      stale[block] = false;
      live = liveOut[block];
      for (const auto& instruction : std::views::reverse(function.blocks[block].instructions)) {
        stepBack(instruction, live);
      }
      if (live == liveIn[block]) continue;
      liveIn[block] = live;
      for (const ir::BlockId predecessor : flow.predecessors[block]) {
        liveOut[predecessor] |= live;
        stale[predecessor] = true;
      }
      changed = true;
    }
  }
}

}  // namespace ocelot::analysis
