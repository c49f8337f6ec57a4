#include "ocelot/analysis/frontiers.h"

#include <algorithm>
#include <iterator>

namespace ocelot::analysis {
namespace {

std::vector<ir::BlockId> unite(std::span<const ir::BlockId> a, std::span<const ir::BlockId> b) {
  std::vector<ir::BlockId> result;
  std::ranges::set_union(a, b, std::back_inserter(result));
  return result;
}

}  // namespace

bool leavesAtOnce(const ir::BasicBlock& block) {
  if (block.instructions.size() != 1) return false;
  const ir::Instruction& only = block.instructions.front();
  return !only.guard && (only.opcode() == ir::Opcode::Ret || only.opcode() == ir::Opcode::Exit);
}

Frontiers::Frontiers(const ir::Function& function, const ControlFlow& flow)
    : successors_(flow.successors),
      divergent_(function.blocks.size()),
      frontiers_(function.blocks.size()) {
  for (BlockSet& successors : successors_) {
    std::erase_if(successors, [&](ir::BlockId id) { return leavesAtOnce(function.blocks[id]); });
    std::ranges::sort(successors);
  }
  for (const ir::BasicBlock& block : function.blocks) {
    hasBarrier_.push_back(std::ranges::any_of(block.instructions, [](const ir::Instruction& each) {
      return each.does(ir::Synchronises) && !each.guard;
    }));
  }
}

bool Frontiers::diverge(ir::BlockId block) {
  if (divergent_[block]) return false;
  divergent_[block] = true;
  BlockSet worklist = {block};
  while (!worklist.empty()) {
    const ir::BlockId next = worklist.back();
    worklist.pop_back();
    propagate(next, worklist);
  }
  return true;
}

void Frontiers::propagate(ir::BlockId block, BlockSet& worklist) {
  BlockSet waiting = frontiers_[block];
  // The block may have no lanes, or lose them all, and then the turn passes on.
  runFirstOf(waiting, worklist);

  if (hasBarrier_[block]) waiting.clear();
  if (divergent_[block]) return runFirstOf(unite(waiting, successors_[block]), worklist);
  for (const ir::BlockId& successor : successors_[block]) {
    runFirstOf(unite(waiting, {&successor, 1}), worklist);
  }
}

void Frontiers::runFirstOf(const BlockSet& waiting, BlockSet& worklist) {
  if (waiting.size() < 2) return;
  BlockSet& frontier = frontiers_[waiting.front()];
  const auto others = std::span(waiting).subspan(1);
  if (std::ranges::includes(frontier, others)) return;
  frontier = unite(frontier, others);
  worklist.push_back(waiting.front());
}

}  // namespace ocelot::analysis
