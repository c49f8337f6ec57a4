#include "ocelot/analysis/live_ranges.h"

#include <algorithm>

#include "ocelot/analysis/definitions.h"
#include "ocelot/analysis/dominators.h"

namespace ocelot::analysis {

LiveRanges::LiveRanges(const ir::Function& function, Manager& analyses)
    : flow_(analyses.get<ControlFlow>()),
      readers_(function.registers.size()),
      overwriters_(readers_.size()),
      settled_(readers_.size()),
      liveMark_(function.blocks.size()),
      overwrittenMark_(liveMark_.size()) {
  for (const ir::BlockId block : flow_.reversePostOrder) {
    const auto isNoted = [&](const std::vector<ir::BlockId>& blocks) {
      return !blocks.empty() && blocks.back() == block;
    };
    const auto read = [&](ir::RegisterId id) {
      if (!isNoted(overwriters_[id]) && !isNoted(readers_[id])) readers_[id].push_back(block);
    };
    for (const ir::Instruction& instruction : function.blocks[block].instructions) {
      if (instruction.guard) read(instruction.guard->predicate);
      for (const ir::Operand& operand : instruction.operands) {
        if (operand.isRegister() && !operand.written) read(operand.id);
      }
      for (const ir::Operand& operand : instruction.operands) {
        if (!operand.isRegister() || !operand.written || instruction.guard) continue;
        if (!isNoted(overwriters_[operand.id])) overwriters_[operand.id].push_back(block);
      }
    }
    for (const ir::Operand& result : function.results) {
      if (flow_.canLeave[block] && result.isRegister()) read(result.id);
    }
  }

  const auto& definitions = analyses.get<Definitions>();
  const auto& dominators = analyses.get<Dominators>();
  for (ir::RegisterId id = 0; id < settled_.size(); ++id) {
    const ir::BlockId writer = definitions.only[id].block;
    const auto followsWrite = [&](ir::BlockId reader) {
      return !overwriters_[id].empty() && reader != writer && dominators.dominates(writer, reader);
    };
    settled_[id] = definitions.isSingle(id) && std::ranges::all_of(readers_[id], followsWrite);
  }
}

std::vector<ir::BlockId> LiveRanges::liveIn(ir::RegisterId id) const {
  ++search_;
  for (const ir::BlockId block : overwriters_[id]) overwrittenMark_[block] = search_;
  std::vector<ir::BlockId> live = readers_[id];
  for (const ir::BlockId block : live) liveMark_[block] = search_;
  for (size_t next = 0; next < live.size(); ++next) {
    for (const ir::BlockId before : flow_.predecessors[live[next]]) {
      if (liveMark_[before] == search_ || overwrittenMark_[before] == search_) continue;
      liveMark_[before] = search_;
      live.push_back(before);
    }
  }
  return live;
}

}  // namespace ocelot::analysis
