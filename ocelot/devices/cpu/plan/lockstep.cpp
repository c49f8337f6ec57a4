#include "ocelot/devices/cpu/plan/lockstep.h"

#include <algorithm>

#include "ocelot/analysis/loops.h"
#include "ocelot/devices/cpu/plan/stops.h"
#include "ocelot/devices/cpu/plan/strided_loops.h"
#include "ocelot/devices/cpu/plan/wide_blocks.h"

namespace ocelot::cpu {
namespace {

using analysis::Frontiers;
using ir::BlockId;
using Facts = Lockstep::Facts;

/// Of blocks that run together: a few such rows fit the L2 cache, and so many groups' frames L1.
constexpr uint32_t kWidestRow = 4096;
constexpr uint32_t kMostSteppedGroups = 128;

bool hasBarrier(const ir::BasicBlock& block) {
  return std::ranges::any_of(
      block.instructions, [](const ir::Instruction& each) { return each.does(ir::Synchronises); });
}

/// Whether some lanes can exit from a basic block while others stay.
bool losesLanes(const Facts& facts, const Frontiers& frontiers, BlockId block) {
  const auto leaves = [&](BlockId id) { return analysis::leavesAtOnce(facts.function.blocks[id]); };
  return (facts.flow.canLeave[block] ||
          std::ranges::any_of(facts.flow.successors[block], leaves)) &&
         (frontiers.isDivergent(block) || !frontiers.at(block).empty());
}

/// By basic block: whether it can run after that has happened.
std::vector<bool> findBlocksAfterExits(const Facts& facts, const Frontiers& frontiers) {
  std::vector<bool> isAfter(facts.function.blocks.size());
  std::vector<BlockId> pending;
  for (BlockId block = 0; block < isAfter.size(); ++block) {
    if (losesLanes(facts, frontiers, block)) pending.push_back(block);
  }
  const auto mark = [&](BlockId block) {
    if (!isAfter[block]) pending.push_back(block);
    isAfter[block] = true;
  };
  while (!pending.empty()) {
    const BlockId block = pending.back();
    pending.pop_back();
    std::ranges::for_each(facts.flow.successors[block], mark);
    std::ranges::for_each(frontiers.at(block), mark);
  }
  return isAfter;
}

/// `frontiers` are those of all the threads of a block, taken as one wide warp.
bool meetsAtEachBarrier(const Facts& facts, const analysis::Loops& loops,
                        const Frontiers& frontiers) {
  const auto& blocks = facts.function.blocks;
  for (BlockId block = 0; block < blocks.size(); ++block) {
    if (hasBarrier(blocks[block]) && !frontiers.at(block).empty()) return false;
  }
  // A loop that ends on something loaded may be waiting for another block, and must take turns.
  return std::ranges::none_of(loops.loops, [&](const analysis::Loop& loop) {
    return std::ranges::any_of(loop.blocks, [&](BlockId id) { return hasBarrier(blocks[id]); }) &&
           std::ranges::any_of(loop.blocks,
                               [&](BlockId id) { return losesLanes(facts, frontiers, id); });
  });
}

uint32_t countBlocksTogether(const Facts& facts, const analysis::Loops& loops,
                             const Lockstep& lockstep, const Variant& variant) {
  if (!variant.block || !variant.grouping.byRow || facts.stops.any() || facts.hasLocalMemory)
    return 1;
  if (!formsWideRows(facts.function, facts.slopes, facts.strides, variant.block->x)) return 1;
  if (lockstep.groupsDrift) return std::max(kMostSteppedGroups / *lockstep.groups, 1U);
  // The rows of a block that loops often share what they read, which should stay in the cache.
  if (!loops.loops.empty() || variant.block->count() == variant.block->x) return 1;
  return kWidestRow / variant.block->x;
}

}  // namespace

std::optional<Lockstep> Lockstep::prove(const Facts& facts, const Variant& variant) {
  const ir::Function& function = facts.function;
  const auto needsScheduler = [](const Stop& stop) {
    return stop.point.kind != executive::Point::Kind::Barrier ||
           !executive::isPlainBarrier(*stop.point.instruction) || !stop.frontier.empty();
  };
  if (!function.isKernel ||
      std::ranges::any_of(std::span(facts.stops.all()).subspan(1), needsScheduler)) {
    return std::nullopt;
  }

  const analysis::Loops loops(facts.flow);
  Lockstep lockstep{.groups = variant.groupCount(),
                    .isCommon = std::vector<bool>(function.registers.size()),
                    .isSteppedHeader = std::vector<bool>(function.blocks.size())};
  if (facts.stops.any()) {
    const analysis::Divergence inBlock(function, facts.flow, facts.liveness,
                                       variant.layoutOfWholeBlock());
    if (!meetsAtEachBarrier(facts, loops, inBlock.frontiers())) return std::nullopt;
    const std::vector<bool> isAfterExit = findBlocksAfterExits(facts, inBlock.frontiers());
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
      lockstep.groupsDrift |= isAfterExit[block] && hasBarrier(function.blocks[block]);
    }
    for (ir::RegisterId id = 0; id < function.registers.size(); ++id) {
      lockstep.isCommon[id] =
          inBlock.shapeOf(id).isUniform() && facts.divergence.shapeOf(id).isUniform();
    }
  }

  const Frontiers& frontiers = facts.divergence.frontiers();
  lockstep.isWhole = findBlocksAfterExits(facts, frontiers);
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    lockstep.isWhole[block] =
        variant.fillsItsGroups() && !lockstep.isWhole[block] && frontiers.at(block).empty();
  }

  for (const StridedLoop& loop :
       findStridedLoops(function, loops, facts.divergence, facts.strides)) {
    lockstep.streams.insert(lockstep.streams.end(), loop.accesses.begin(), loop.accesses.end());
    if (!loop.isStepped || lockstep.groups == 1U) continue;
    lockstep.isSteppedHeader[loops.loops[loop.loop].header] = lockstep.groupsDrift = true;
  }
  lockstep.blocksTogether = countBlocksTogether(facts, loops, lockstep, variant);
  return lockstep;
}

}  // namespace ocelot::cpu
