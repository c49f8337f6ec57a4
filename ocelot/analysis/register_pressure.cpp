#include "ocelot/analysis/register_pressure.h"

#include <algorithm>
#include <ranges>

#include "ocelot/analysis/live_ranges.h"

namespace ocelot::analysis {
namespace {

using Peak = RegisterPressure::Peak;

void raisePeak(Peak& peak, const Peak& level) {
  peak = {std::max(peak.words, level.words), std::max(peak.predicates, level.predicates)};
}

/// The registers that are live at one place in one block, and their total size.
class LiveSet {
 public:
  explicit LiveSet(const ir::Function& function)
      : function_(function), liveInBlock_(function.registers.size(), kNoBlock) {}

  void startEmpty(ir::BlockId block) {
    block_ = block;
    size_ = {};
  }

  void set(ir::RegisterId id, bool live) {
    if ((liveInBlock_[id] == block_) == live) return;
    liveInBlock_[id] = live ? block_ : kNoBlock;
    const ir::Type type = function_.registers[id].type;
    uint32_t& count = type == ir::Type::Pred ? size_.predicates : size_.words;
    const uint32_t words = (ir::bitsOf(type) + 31) / 32;
    count = live ? count + words : count - words;
  }

  /// Moves to before an instruction. Returns the size just after it, with its unread results.
  Peak stepBack(const ir::Instruction& instruction) {
    ending_.clear();
    for (const ir::Operand& operand : instruction.operands) {
      if (!operand.isRegister() || !operand.written) continue;
      if (!instruction.guard || liveInBlock_[operand.id] != block_) ending_.push_back(operand.id);
      set(operand.id, true);
    }
    const Peak after = size_;
    for (const ir::RegisterId id : ending_) set(id, false);
    for (const ir::Operand& operand : instruction.operands) {
      if (operand.isRegister() && !operand.written) set(operand.id, true);
    }
    if (instruction.guard) set(instruction.guard->predicate, true);
    return after;
  }

  const Peak& size() const { return size_; }

 private:
  const ir::Function& function_;
  /// Marks made for another block mean nothing, so the set is never cleared.
  std::vector<ir::BlockId> liveInBlock_;
  ir::BlockId block_ = kNoBlock;
  Peak size_;
  std::vector<ir::RegisterId> ending_;
};

}  // namespace

RegisterPressure::RegisterPressure(const ir::Function& function, Manager& analyses)
    : blocks(function.blocks.size()) {
  const auto& flow = analyses.get<ControlFlow>();
  const auto& ranges = analyses.get<LiveRanges>();
  std::vector<std::vector<ir::RegisterId>> liveIn(blocks.size());
  for (ir::RegisterId id = 0; id < function.registers.size(); ++id) {
    for (const ir::BlockId block : ranges.liveIn(id)) liveIn[block].push_back(id);
  }

  LiveSet live(function);
  for (const ir::BlockId block : flow.reversePostOrder) {
    live.startEmpty(block);
    for (const ir::BlockId next : flow.successors[block]) {
      for (const ir::RegisterId id : liveIn[next]) live.set(id, true);
    }
    for (const ir::Operand& result : function.results) {
      if (flow.canLeave[block] && result.isRegister()) live.set(result.id, true);
    }
    for (const auto& instruction : std::views::reverse(function.blocks[block].instructions)) {
      raisePeak(blocks[block], live.stepBack(instruction));
    }
    raisePeak(blocks[block], live.size());
    raisePeak(overall, blocks[block]);
  }
}

}  // namespace ocelot::analysis
