#include "ocelot/executive/scheduler/strand_watcher.h"

#include <algorithm>

#include "ocelot/executive/lane_copy.h"
#include "ocelot/executive/launch_event.h"
#include "ocelot/trace/observer.h"

namespace ocelot::executive {

void StrandWatcher::watch(std::span<const trace::Access> accesses) {
  // Each strand executes the instruction for all members, and reports only its own.
  std::vector<trace::Access> own;
  std::ranges::copy_if(accesses, std::back_inserter(own), [&](const trace::Access& access) {
    return (strand_.active() >> access.lane & 1) != 0;
  });
  if (own.empty()) return;

  const BoundFunction& function = *strand_.routine().function;
  const std::vector<trace::CallSite> callers = strand_.callers();
  trace::InstructionEvent event{.block = coordinatesOf(group_.block->index),
                                .warp = group_.firstThread / kWarpSize,
                                .function = &function.code,
                                .instruction = &strand_.instruction(),
                                .active = strand_.active(),
                                .executing = strand_.active(),
                                .frameBase = strand_.frame().localBase,
                                .registers = this,
                                .symbols = &function.symbols,
                                .callers = callers};
  for (const ir::BasicBlock& block : function.code.blocks) {
    const auto found = std::ranges::find_if(
        block.instructions, [&](const auto& each) { return &each == event.instruction; });
    event.index += found - block.instructions.begin();
    if (found != block.instructions.end()) break;
    ++event.basicBlock;
  }
  trace::notify(group_.block->launch->observers, &trace::Observer::memoryAccess, event, own);
}

uint64_t StrandWatcher::read(ir::RegisterId id, unsigned lane, unsigned word) const {
  return wordOfLane(lanes(id), strand_.routine().function->code.registers.at(id).type, lane, word);
}

const void* StrandWatcher::lanes(ir::RegisterId id) const {
  const auto& operands = strand_.instruction().operands;
  const auto found = std::ranges::find_if(operands, [&](const ir::Operand& each) {
    return each.isRegister() && !each.written && each.id == id;
  });
  return found == operands.end() ? nullptr : strand_.mailbox(found - operands.begin());
}

}  // namespace ocelot::executive
