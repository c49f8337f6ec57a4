#include <algorithm>
#include <ranges>
#include <utility>

#include "ocelot/analysis/dominators.h"
#include "ocelot/ir/queries.h"
#include "ocelot/transforms/flow_passes.h"

namespace ocelot::transforms {
namespace {

using analysis::ControlFlow;
using ir::BlockId;
using ir::Instruction;
using ir::Opcode;
using ir::Operand;
using ir::Space;

/// A set of these. Each write is the bit above its read.
using Effects = unsigned;
constexpr Effects kReadsShared = 1;
constexpr Effects kReadsGlobal = 4;
constexpr Effects kReads = kReadsShared | kReadsGlobal;
constexpr Effects kWrites = kReads << 1;
/// Atomics, fences, volatile accesses, collectives, clocks and the like, which can tell or pass on
/// how far other threads have come.
constexpr Effects kAnything = 16;

Effects effectsOf(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  if (opcode == Opcode::Trap || ir::readsClock(instruction)) return kAnything;
  if (instruction.mnemonic->isPure() || instruction.does(ir::Terminates)) return 0;
  if (opcode == Opcode::Tex || opcode == Opcode::Tld4) return kReadsGlobal;
  const bool isPlain = (opcode == Opcode::Ld || opcode == Opcode::Ldu || opcode == Opcode::St) &&
                       !instruction.does(~(ir::ReadsMemory | ir::WritesMemory)) &&
                       !instruction.has("relaxed") && !instruction.has("async");
  if (!isPlain) return kAnything;

  const Space space = instruction.mnemonic->space();
  if (space == Space::Local || space == Space::Param || space == Space::Const) return 0;
  const Effects reads = space == Space::Generic  ? kReads
                        : space == Space::Global ? kReadsGlobal
                                                 : kReadsShared;
  return opcode == Opcode::St ? reads << 1 : reads;
}

bool mayConflict(Effects before, Effects after) {
  if ((after & kAnything) != 0 || ((before & kAnything) != 0 && after != 0)) return true;
  const auto overwrites = [](Effects writer, Effects other) {
    return (writer & kWrites & (other | other << 1)) != 0;
  };
  return overwrites(before, after) || overwrites(after, before);
}

bool isBarrier(const Instruction& instruction) { return instruction.does(ir::Synchronises); }

/// `__syncthreads()` or one of its reductions, and not a barrier for some threads or a cluster.
bool joinsWholeBlock(const Instruction& barrier) {
  if (barrier.guard || barrier.has("cluster") || barrier.has("arrive")) return false;
  const bool reduces = barrier.has("red");
  return barrier.operands.size() == (reduces ? 3 : 1) &&
         barrier.operands[reduces ? 1 : 0].isImmediate();
}

/// Finds the blocks that some threads of a thread block may run without the others. Unlike
/// `analysis::Divergence`, it counts threads that have exited as missing, since what they did
/// before is ordered by the barrier too.
class PartialBlocks {
 public:
  explicit PartialBlocks(Unit& unit)
      : function_(unit.function),
        flow_(unit.analyses.get<ControlFlow>()),
        postDominators_(unit.analyses.get<analysis::PostDominators>()),
        readers_(function_.registers.size()),
        varies_(readers_.size()),
        isPartial_(function_.blocks.size()),
        splits_(isPartial_.size()) {
    for (const BlockId block : flow_.reversePostOrder) {
      for (const Instruction& instruction : function_.blocks[block].instructions) {
        add({block, &instruction});
      }
    }
    while (!pending_.empty()) {
      const auto [block, instruction] = pending_.back();
      pending_.pop_back();
      if (instruction->does(ir::Terminates)) split(block);
      for (const Operand& operand : instruction->operands) {
        if (!operand.isRegister() || !operand.written || varies_[operand.id]) continue;
        varies_[operand.id] = true;
        pending_.insert(pending_.end(), readers_[operand.id].begin(), readers_[operand.id].end());
      }
    }
  }

  bool contains(BlockId block) const { return isPartial_[block]; }

 private:
  using Site = std::pair<BlockId, const Instruction*>;

  void add(const Site& site) {
    const Instruction& instruction = *site.second;
    bool varies = !instruction.mnemonic->isPure() && !instruction.does(ir::Terminates) &&
                  !readsConstant(instruction);
    if (instruction.guard) readers_[instruction.guard->predicate].push_back(site);
    for (const Operand& operand : instruction.operands) {
      if (operand.isRegister() && !operand.written) readers_[operand.id].push_back(site);
      varies |=
          operand.kind == Operand::Kind::Special &&
          (operand.special() < ir::Special::NtidX || operand.special() > ir::Special::NctaidZ);
    }
    // Each thread has its own generic addresses for local memory.
    if (varies || (instruction.opcode() == Opcode::Cvta && instruction.has("local"))) {
      pending_.push_back(site);
    }
  }

  bool readsConstant(const Instruction& instruction) const {
    if (instruction.opcode() != Opcode::Ld) return false;
    return instruction.mnemonic->space() == Space::Const ||
           ir::namesKernelParameter(function_, instruction.at(1).front());
  }

  /// Threads may leave `block` in different ways, so what depends on its branch is partial.
  void split(BlockId block) {
    if (splits_[block]) return;
    splits_[block] = true;
    const uint32_t join = postDominators_.immediate(block);
    for (uint32_t next : flow_.successors[block]) {
      for (; next != join && next < isPartial_.size(); next = postDominators_.immediate(next)) {
        if (isPartial_[next]) continue;
        isPartial_[next] = true;
        for (const Instruction& instruction : function_.blocks[next].instructions) {
          pending_.emplace_back(next, &instruction);
        }
      }
    }
  }

  const ir::Function& function_;
  const ControlFlow& flow_;
  const analysis::PostDominators& postDominators_;
  /// By register.
  std::vector<std::vector<Site>> readers_;
  std::vector<bool> varies_;
  /// By block.
  std::vector<bool> isPartial_;
  std::vector<bool> splits_;
  /// Instructions whose outcome differs between threads.
  std::vector<Site> pending_;
};

/// If not, one barrier instruction may pair with another, and neither can go alone.
bool threadsPassBarriersTogether(Unit& unit) {
  std::vector<BlockId> withBarrier;
  for (const BlockId block : unit.analyses.get<ControlFlow>().reversePostOrder) {
    for (const Instruction& instruction : unit.function.blocks[block].instructions) {
      // A callee may have barriers of its own.
      if (instruction.opcode() == Opcode::Call) return false;
      if (!isBarrier(instruction)) continue;
      if (!joinsWholeBlock(instruction)) return false;
      withBarrier.push_back(block);
    }
  }
  if (withBarrier.empty()) return false;
  const PartialBlocks partial(unit);
  return std::ranges::none_of(withBarrier, [&](BlockId block) { return partial.contains(block); });
}

/// Starts with every barrier gone, and keeps each at which what has happened since the last kept
/// barrier may conflict with what can happen before the next barrier of any kind.
class Eliminator {
 public:
  explicit Eliminator(Unit& unit)
      : function_(unit.function),
        flow_(unit.analyses.get<ControlFlow>()),
        blocks_(function_.blocks.size()) {
    for (const BlockId id : flow_.reversePostOrder) {
      std::vector<Stretch>& stretches = blocks_[id].stretches;
      for (const Instruction& instruction : function_.blocks[id].instructions) {
        if (isBarrier(instruction)) {
          stretches.push_back({.keepsBarrier = instruction.has("red")});
        } else {
          stretches.back().effects |= effectsOf(instruction);
        }
      }
    }
  }

  /// Returns how many it removed.
  size_t run() {
    lookAhead();
    chooseBarriers();
    size_t removed = 0;
    for (const BlockId id : flow_.reversePostOrder) {
      std::vector<Instruction>& code = function_.blocks[id].instructions;
      size_t stretch = 0;
      for (Instruction& instruction : std::exchange(code, {})) {
        if (isBarrier(instruction) && !blocks_[id].stretches[++stretch].keepsBarrier) {
          ++removed;
        } else {
          code.push_back(std::move(instruction));
        }
      }
    }
    return removed;
  }

 private:
  /// Each but the first of a block starts at a barrier.
  struct Stretch {
    Effects effects = 0;
    bool keepsBarrier = false;
  };

  struct Block {
    std::vector<Stretch> stretches = {{}};
    /// What can follow its end before a barrier, and precede its end since a kept one.
    Effects ahead = 0;
    Effects behind = 0;
  };

  void lookAhead() {
    for (bool changed = true; std::exchange(changed, false);) {
      for (const BlockId id : std::views::reverse(flow_.reversePostOrder)) {
        Effects ahead = 0;
        for (const BlockId successor : flow_.successors[id]) {
          const Block& next = blocks_[successor];
          ahead |= next.stretches.front().effects | (next.stretches.size() == 1 ? next.ahead : 0);
        }
        changed |= std::exchange(blocks_[id].ahead, ahead) != ahead;
      }
    }
  }

  void chooseBarriers() {
    for (bool changed = true; std::exchange(changed, false);) {
      for (const BlockId id : flow_.reversePostOrder) {
        Block& block = blocks_[id];
        Effects behind = block.stretches.front().effects;
        for (const BlockId before : flow_.predecessors[id]) behind |= blocks_[before].behind;
        for (Stretch& stretch : std::views::drop(block.stretches, 1)) {
          const Effects ahead = &stretch == &block.stretches.back() ? block.ahead : 0;
          stretch.keepsBarrier |= mayConflict(behind, stretch.effects | ahead);
          behind = (stretch.keepsBarrier ? 0 : behind) | stretch.effects;
        }
        changed |= (behind & ~block.behind) != 0;
        block.behind |= behind;
      }
    }
  }

  ir::Function& function_;
  const ControlFlow& flow_;
  std::vector<Block> blocks_;
};

}  // namespace

Preserved eliminateBarriers(Unit& unit) {
  if (!unit.function.isKernel || !threadsPassBarriersTogether(unit)) return Preserved::Everything;
  return Eliminator(unit).run() == 0 ? Preserved::Everything : Preserved::ControlFlow;
}

}  // namespace ocelot::transforms
