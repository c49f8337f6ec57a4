#pragma once

#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::analysis {

/// The edges between a function's blocks. Block 0 is the entry.
struct ControlFlow {
  explicit ControlFlow(const ir::Function& function);

  /// Without repeats: branch targets first, then the block that control falls into.
  std::vector<std::vector<ir::BlockId>> successors;
  std::vector<std::vector<ir::BlockId>> predecessors;
  /// The reachable blocks.
  std::vector<ir::BlockId> reversePostOrder;
};

}  // namespace ocelot::analysis
