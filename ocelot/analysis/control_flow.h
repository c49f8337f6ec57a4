#pragma once

#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::analysis {

constexpr ir::BlockId kNoBlock = ~ir::BlockId{0};

/// Whether control can run off the end of `block` into the next one.
bool fallsThrough(const ir::BasicBlock& block);

/// The edges between a function's blocks. Block 0 is the entry.
struct ControlFlow {
  explicit ControlFlow(const ir::Function& function);

  /// Without repeats: branch targets first, then the block that control falls into.
  std::vector<std::vector<ir::BlockId>> successors;
  std::vector<std::vector<ir::BlockId>> predecessors;
  /// The reachable blocks.
  std::vector<ir::BlockId> reversePostOrder;
  /// By block: whether it ends in `ret`, `exit` or `trap`, guarded or not.
  std::vector<bool> canLeave;
};

}  // namespace ocelot::analysis
