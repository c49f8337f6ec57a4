#include "ocelot/devices/cpu/plan/stops.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "ocelot/analysis/polling.h"
#include "ocelot/executive/service.h"

namespace ocelot::cpu {
namespace {

using executive::Point;
using executive::PointId;
using Frontier = std::span<const ir::BlockId>;

/// A set of kinds of collective, one bit for each opcode modulo 64. A clash only adds a stop.
using CollectiveSet = uint64_t;

CollectiveSet kindOf(const ir::Instruction& collective) {
  return CollectiveSet{1} << (static_cast<unsigned>(collective.opcode()) % 64);
}

/// Where lanes can be other than where the frontiers say.
class Meetings {
 public:
  Meetings(const executive::Kernel& kernel, const ir::Function& function,
           const analysis::ControlFlow& flow, const analysis::Frontiers& frontiers,
           const analysis::Polling& polling)
      : kernel_(kernel), ahead_(function.blocks.size()) {
    findCollectivesAhead(function, flow);
    if (!function.isKernel) return;

    const auto count = static_cast<ir::BlockId>(function.blocks.size());
    for (; firstSplit_ < count; ++firstSplit_) {
      const Frontier frontier = frontiers.at(firstSplit_);
      if (polling.isPollingHeader[firstSplit_] && !frontier.empty()) break;
      if (canSplit(function.blocks[firstSplit_], frontier)) break;
    }
    for (ir::BlockId block = count; block-- > firstSplit_;) {
      for (const ir::BlockId successor : flow.successors[block]) {
        firstSplit_ = std::min(firstSplit_, successor);
      }
    }
  }

  bool isCall(const ir::Instruction& instruction) const {
    return instruction.opcode() == ir::Opcode::Call &&
           executive::callsDeviceFunction(kernel_, instruction);
  }

  /// Whether the members of a collective might be in another strand, or on their way to meet it.
  bool mayWait(const ir::Instruction& collective, ir::BlockId block, Frontier frontier) const {
    return block >= firstSplit_ || hasPartnerAhead(collective, frontier);
  }

 private:
  void findCollectivesAhead(const ir::Function& function, const analysis::ControlFlow& flow) {
    for (bool changed = true; changed;) {
      changed = false;
      for (size_t block = function.blocks.size(); block-- > 0;) {
        CollectiveSet kinds = 0;
        for (const ir::BlockId successor : flow.successors[block]) kinds |= ahead_[successor];
        for (const auto& instruction : std::views::reverse(function.blocks[block].instructions)) {
          if (instruction.does(ir::Synchronises)) kinds = 0;
          if (instruction.does(ir::Collective)) kinds |= kindOf(instruction);
          if (isCall(instruction)) kinds = ~CollectiveSet{0};
        }
        changed |= std::exchange(ahead_[block], kinds) != kinds;
      }
    }
  }

  bool hasPartnerAhead(const ir::Instruction& collective, Frontier frontier) const {
    return std::ranges::any_of(
        frontier, [&](ir::BlockId block) { return (ahead_[block] & kindOf(collective)) != 0; });
  }

  bool canSplit(const ir::BasicBlock& block, Frontier frontier) const {
    return std::ranges::any_of(block.instructions, [&](const ir::Instruction& instruction) {
      return isCall(instruction) || (instruction.does(ir::Synchronises) && !frontier.empty()) ||
             (instruction.does(ir::Collective) && hasPartnerAhead(instruction, frontier));
    });
  }

  const executive::Kernel& kernel_;
  /// By block: the collectives that lanes can reach from there without passing a barrier.
  std::vector<CollectiveSet> ahead_;
  /// No block before this one runs after the group has split into strands.
  ir::BlockId firstSplit_ = 0;
};

const ir::Instruction* firstInstructionFrom(const ir::Function& function, ir::BlockId block) {
  while (function.blocks[block].instructions.empty()) ++block;
  return &function.blocks[block].instructions.front();
}

}  // namespace

Stops::Stops(const executive::Kernel& kernel, const ir::Function& function,
             const analysis::ControlFlow& flow, const analysis::Liveness& liveness,
             const analysis::Frontiers& frontiers)
    : stops_(1) {
  const analysis::Polling polling(function, flow);
  const Meetings meetings(kernel, function, flow, frontiers, polling);
  const auto isBarrier = [](const ir::Instruction& each) { return each.does(ir::Synchronises); };

  for (ir::BlockId block = 0; block < function.blocks.size(); ++block) {
    if (polling.isPollingHeader[block]) {
      byHeader_[block] = stops_.size();
      add({Point::Kind::Poll, firstInstructionFrom(function, block)}, frontiers.at(block),
          liveness.liveIn[block], liveness);
    }

    const auto& instructions = function.blocks[block].instructions;
    const auto firstBarrier = std::ranges::find_if(instructions, isBarrier);
    hydrazine::BitSet live = liveness.liveOut[block];
    for (auto at = instructions.end(); at != instructions.begin();) {
      const ir::Instruction& instruction = *--at;
      const Frontier frontier = at <= firstBarrier ? frontiers.at(block) : Frontier{};
      std::optional<Point::Kind> kind;
      if (isBarrier(instruction)) {
        kind = Point::Kind::Barrier;
      } else if (meetings.isCall(instruction)) {
        kind = Point::Kind::Call;
      } else if (instruction.does(ir::Collective) &&
                 meetings.mayWait(instruction, block, frontier)) {
        kind = Point::Kind::Collective;
      }
      if (kind) {
        hydrazine::BitSet across = live;
        for (const ir::Operand& operand : instruction.operands) {
          if (operand.written && operand.isRegister()) across.reset(operand.id);
        }
        byInstruction_[&instruction] = stops_.size();
        add({*kind, &instruction}, frontier, std::move(across), liveness);
      }
      analysis::Liveness::stepBack(instruction, live);
    }
  }
}

void Stops::dropBarriers() {
  stops_.resize(1);
  byInstruction_.clear();
}

void Stops::addStep(ir::BlockId header, const analysis::Liveness& liveness,
                    const analysis::Frontiers& frontiers) {
  byHeader_[header] = stops_.size();
  add({Point::Kind::Poll}, frontiers.at(header), liveness.liveIn[header], liveness);
  stops_.back().isStep = true;
}

void Stops::add(Point point, Frontier frontier, hydrazine::BitSet live,
                const analysis::Liveness& liveness) {
  for (const ir::BlockId block : frontier) live |= liveness.liveIn[block];
  Stop& stop = stops_.emplace_back(Stop{point, frontier});
  hydrazine::forEachMember(live, [&](ir::RegisterId id) { stop.live.push_back(id); });
}

std::optional<PointId> Stops::at(const ir::Instruction& instruction) const {
  const auto found = byInstruction_.find(&instruction);
  return found == byInstruction_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<PointId> Stops::beforeHeader(ir::BlockId header) const {
  const auto found = byHeader_.find(header);
  return found == byHeader_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace ocelot::cpu
