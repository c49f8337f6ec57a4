#include <algorithm>
#include <optional>
#include <utility>

#include "ocelot/analysis/divergence.h"
#include "ocelot/analysis/loops.h"
#include "ocelot/analysis/polling.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

using ir::BlockId;
using ir::Opcode;
using ir::Space;

/// A set of these.
using Accesses = unsigned;
constexpr Accesses kSharedLoad = 1;
constexpr Accesses kSharedStore = 2;
constexpr Accesses kGlobalLoad = 4;
constexpr Accesses kGlobalStore = 8;

Accesses accessesOf(const ir::Instruction& instruction) {
  const bool stores = instruction.opcode() == Opcode::St;
  if (!stores && (instruction.opcode() != Opcode::Ld || instruction.has("nc"))) return 0;
  const Space space = instruction.mnemonic->space();
  Accesses accesses = 0;
  if (space == Space::Shared || space == Space::Generic) {
    accesses |= stores ? kSharedStore : kSharedLoad;
  }
  if (space == Space::Global || space == Space::Generic) {
    accesses |= stores ? kGlobalStore : kGlobalLoad;
  }
  return accesses;
}

/// A global store after global loads is left out: that is how nearly every kernel ends.
bool mayRace(Accesses earlier, Accesses later) {
  return ((earlier & kSharedStore) && (later & kSharedLoad)) ||
         ((earlier & kSharedLoad) && (later & kSharedStore)) ||
         ((earlier & kGlobalStore) && (later & kGlobalLoad));
}

bool isBarrier(const ir::Instruction& instruction) { return instruction.does(ir::Synchronises); }

/// One of the function's barriers, if it has some and they are all of one kind that joins the whole
/// block. Null too if it has a call, which might hold another.
const ir::Instruction* soleKindOfBarrier(const ir::Function& function) {
  const ir::Instruction* found = nullptr;
  for (const ir::BasicBlock& block : function.blocks) {
    for (const ir::Instruction& each : block.instructions) {
      if (each.opcode() == Opcode::Call) return nullptr;
      if (!isBarrier(each)) continue;
      if (each.guard || !each.has("sync") || each.operands.size() != 1 ||
          !each.operands[0].isImmediate() ||
          (found && found->operands[0].value != each.operands[0].value)) {
        return nullptr;
      }
      found = &each;
    }
  }
  return found;
}

class Pacer {
 public:
  explicit Pacer(Unit& unit)
      : unit_(unit),
        flow_(unit.analyses.get<analysis::ControlFlow>()),
        blocks_(unit.function.blocks.size()) {
    for (BlockId id = 0; id < blocks_.size(); ++id) {
      for (const ir::Instruction& instruction : unit.function.blocks[id].instructions) {
        blocks_[id].hasBarrier |= isBarrier(instruction);
        if (!blocks_[id].hasBarrier) blocks_[id].ahead |= accessesOf(instruction);
      }
    }
    findDrift();
    lookAhead();
  }

  /// The blocks that should start with a barrier: each is the first that can after its loop.
  std::vector<BlockId> choosePlaces() {
    std::vector<BlockId> places;
    for (bool changed = true; std::exchange(changed, false);) {
      for (BlockId id = 0; id < blocks_.size(); ++id) {
        Block& block = blocks_[id];
        if (block.isPaced) continue;
        Accesses behind = block.behind;
        for (const BlockId before : flow_.predecessors[id]) behind |= blocks_[before].behind;
        if (!block.drifts && mayRace(behind, block.ahead) && allThreadsMeetAt(id)) {
          block.isPaced = true;
          places.push_back(id);
        } else if (!block.hasBarrier) {
          changed |= std::exchange(block.behind, behind) != behind;
        }
      }
    }
    return places;
  }

 private:
  struct Block {
    bool hasBarrier = false;
    /// Whether it is in a loop that has no barrier.
    bool drifts = false;
    bool isPaced = false;
    /// What can follow its start before a barrier does.
    Accesses ahead = 0;
    /// What such loops can have done between the last barrier and its end.
    Accesses behind = 0;
  };

  void findDrift() {
    for (const analysis::Loop& loop : unit_.analyses.get<analysis::Loops>().loops) {
      if (std::ranges::any_of(loop.blocks, [&](BlockId id) { return blocks_[id].hasBarrier; })) {
        continue;
      }
      for (const BlockId id : loop.blocks) {
        blocks_[id].drifts = true;
        blocks_[id].behind = blocks_[id].ahead;
      }
    }
  }

  void lookAhead() {
    for (bool changed = true; std::exchange(changed, false);) {
      for (BlockId id = blocks_.size(); id-- > 0;) {
        if (blocks_[id].hasBarrier) continue;
        Accesses ahead = blocks_[id].ahead;
        for (const BlockId next : flow_.successors[id]) ahead |= blocks_[next].ahead;
        changed |= std::exchange(blocks_[id].ahead, ahead) != ahead;
      }
    }
  }

  /// Whether a barrier there cannot change what a correct kernel does.
  bool allThreadsMeetAt(BlockId id) {
    // Most kernels never ask.
    if (!inBlock_) {
      inBlock_.emplace(unit_.function, flow_, unit_.analyses.get<analysis::Liveness>(),
                       analysis::LaneLayout{.byRow = false, .isWholeBlock = true});
      const std::vector<bool>& polls = unit_.analyses.get<analysis::Polling>().isPollingHeader;
      for (BlockId each = 0; each < blocks_.size(); ++each) {
        waitsOtherwise_ |=
            polls[each] || (blocks_[each].hasBarrier && !inBlock_->frontiers().at(each).empty());
      }
    }
    return !waitsOtherwise_ && inBlock_->frontiers().at(id).empty();
  }

  Unit& unit_;
  const analysis::ControlFlow& flow_;
  std::vector<Block> blocks_;
  std::optional<analysis::Divergence> inBlock_;
  /// Whether threads can wait for each other in any way but all at one barrier.
  bool waitsOtherwise_ = false;
};

}  // namespace

Preserved paceWarps(Unit& unit) {
  const ir::Instruction* model =
      unit.function.isKernel ? soleKindOfBarrier(unit.function) : nullptr;
  if (!model) return Preserved::Everything;
  const ir::Instruction barrier = *model;
  const std::vector<BlockId> places = Pacer(unit).choosePlaces();
  for (const BlockId id : places) {
    std::vector<ir::Instruction>& code = unit.function.blocks[id].instructions;
    code.insert(code.begin(), barrier);
  }
  return places.empty() ? Preserved::Everything : Preserved::ControlFlow;
}

}  // namespace ocelot::transforms
