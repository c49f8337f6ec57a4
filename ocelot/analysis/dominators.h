#pragma once

#include <vector>

#include "ocelot/analysis/control_flow.h"
#include "ocelot/analysis/graph.h"

namespace ocelot::analysis {

/// A node dominates another if every path from the root to the other passes through it.
class DominatorTree {
 public:
  DominatorTree(const Graph& graph, uint32_t root);

  /// The nearest other node that dominates; `kNoNode` for the root and for unreachable nodes.
  uint32_t immediate(uint32_t node) const { return immediate_[node]; }
  /// In constant time. A node dominates itself. False if either is unreachable.
  bool dominates(uint32_t above, uint32_t below) const {
    return begin_[above] <= begin_[below] && begin_[below] < end_[above];
  }

 private:
  std::vector<uint32_t> immediate_;
  /// The range of a node's subtree in a pre-order of the tree.
  std::vector<uint32_t> begin_;
  std::vector<uint32_t> end_;
};

/// Over the blocks of a function, from block 0.
struct Dominators : DominatorTree {
  explicit Dominators(const ControlFlow& flow) : DominatorTree(flow.successors, 0) {}
};

/// Backwards from one more node, `exit`, which follows every block that can leave the function and
/// one block of each endless loop.
struct PostDominators : DominatorTree {
  explicit PostDominators(const ControlFlow& flow);

  uint32_t exit;
};

}  // namespace ocelot::analysis
