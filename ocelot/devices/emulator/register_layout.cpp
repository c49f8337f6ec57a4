#include "ocelot/devices/emulator/register_layout.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <queue>

#include "ocelot/analysis/liveness.h"
#include "ocelot/semantics/operation.h"

namespace ocelot::emulator {
namespace {

constexpr uint32_t kNever = ~uint32_t{0};

/// From the first to the last instruction, in the order of the text, at which a register matters.
struct Interval {
  uint32_t first = kNever;
  uint32_t last = 0;

  void cover(uint32_t position) {
    first = std::min(first, position);
    last = std::max(last, position);
  }
};

std::vector<Interval> findIntervals(const ir::Function& function,
                                    const analysis::ControlFlow& flow) {
  const analysis::Liveness liveness(function, flow);
  std::vector<Interval> intervals(function.registers.size());
  uint32_t position = 0;
  const auto cover = [&](ir::RegisterId id) { intervals[id].cover(position); };
  for (ir::BlockId block = 0; block < function.blocks.size(); ++block, ++position) {
    hydrazine::forEachMember(liveness.liveIn[block], cover);
    for (const ir::Instruction& instruction : function.blocks[block].instructions) {
      ++position;
      if (instruction.guard) cover(instruction.guard->predicate);
      for (const ir::Operand& operand : instruction.operands) {
        if (operand.isRegister()) cover(operand.id);
      }
    }
    hydrazine::forEachMember(liveness.liveOut[block], cover);
  }
  return intervals;
}

/// Gives out the arrays of one bank to intervals that come in the order of their starts.
class ArrayPool {
 public:
  uint32_t take(Interval interval) {
    uint32_t array = used_.size();
    if (!used_.empty() && used_.top().first < interval.first) {
      array = used_.top().second;
      used_.pop();
    }
    used_.emplace(interval.last, array);
    return array;
  }

  uint32_t size() const { return used_.size(); }

 private:
  /// The end of the latest interval, and the array.
  using Use = std::pair<uint32_t, uint32_t>;
  std::priority_queue<Use, std::vector<Use>, std::greater<>> used_;
};

size_t bankOf(const ir::Register& reg) {
  return std::countr_zero(semantics::laneBytes(reg.type) / sizeof(uint32_t));
}

}  // namespace

RegisterLayout layOutRegisters(const ir::Function& function, const analysis::ControlFlow& flow,
                               Sharing sharing, uint32_t begin) {
  const size_t count = function.registers.size();
  std::vector<Interval> intervals = findIntervals(function, flow);
  for (Interval& interval : intervals) {
    if (sharing == Sharing::None && interval.first != kNever) interval = {0, kNever};
  }
  std::vector<ir::RegisterId> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](ir::RegisterId id) { return intervals[id].first == kNever; });
  std::ranges::stable_sort(order, {}, [&](ir::RegisterId id) { return intervals[id].first; });

  std::array<ArrayPool, 3> pools;
  std::vector<uint32_t> arrays(count);
  for (const ir::RegisterId id : order) {
    arrays[id] = pools.at(bankOf(function.registers[id])).take(intervals[id]);
  }

  RegisterLayout layout{.offsets = std::vector<uint32_t>(count), .end = begin};
  for (size_t i = 0; i < pools.size(); ++i) {
    const uint32_t laneBytes = sizeof(uint32_t) << i;
    layout.banks.at(i) = {layout.end, laneBytes, pools.at(i).size()};
    layout.end += pools.at(i).size() * laneBytes * semantics::kWarpSize;
  }
  for (const ir::RegisterId id : order) {
    RegisterLayout::Bank& bank = layout.banks.at(bankOf(function.registers[id]));
    if (intervals[id].first == 0) ++bank.unsetArrays;
    layout.offsets[id] = bank.offset + arrays[id] * bank.laneBytes * semantics::kWarpSize;
  }
  return layout;
}

}  // namespace ocelot::emulator
