#pragma once

#include <span>
#include <vector>

#include "ocelot/analysis/control_flow.h"

namespace ocelot::analysis {

/// Whether a block holds nothing but `ret` or `exit`. Lanes that branch there need not wait.
bool leavesAtOnce(const ir::BasicBlock& block);

/// Thread frontiers: while a warp runs a block, the blocks at which its other lanes may be waiting.
///
/// Lanes that part ways run one block at a time, the lowest-numbered first, so the function must
/// be in the order that the order-blocks pass gives. No lane waits beyond a barrier.
class Frontiers {
 public:
  /// Starts with no branch divergent.
  Frontiers(const ir::Function& function, const ControlFlow& flow);

  /// Notes that the lanes may take different ways out of `block`. Returns false if that was known.
  bool diverge(ir::BlockId block);
  bool isDivergent(ir::BlockId block) const { return divergent_[block]; }

  /// As `block` starts; ascending, and all above `block`.
  std::span<const ir::BlockId> at(ir::BlockId block) const { return frontiers_[block]; }

 private:
  using BlockSet = std::vector<ir::BlockId>;

  void propagate(ir::BlockId block, BlockSet& worklist);
  void runFirstOf(const BlockSet& waiting, BlockSet& worklist);

  /// Without those that leave at once; ascending.
  std::vector<BlockSet> successors_;
  std::vector<bool> hasBarrier_;
  std::vector<bool> divergent_;
  std::vector<BlockSet> frontiers_;
};

}  // namespace ocelot::analysis
