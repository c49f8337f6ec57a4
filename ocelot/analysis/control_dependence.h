#pragma once

#include <vector>

#include "ocelot/analysis/control_flow.h"

namespace ocelot::analysis {

/// A block depends on a branch if one way out of the branch always leads to the block, and another
/// may avoid it. A guarded `ret`, `exit` or `trap` is a branch too.
struct ControlDependence {
  explicit ControlDependence(const ControlFlow& flow);

  struct Edge {
    /// The block that branches, and the successor that makes the dependent block certain to run.
    ir::BlockId from;
    ir::BlockId to;

    bool operator==(const Edge&) const = default;
  };

  /// By block, in the order of `Edge::from`. Empty for a block that always runs, or never.
  std::vector<std::vector<Edge>> dependsOn;
};

}  // namespace ocelot::analysis
