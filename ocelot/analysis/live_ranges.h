#pragma once

#include <vector>

#include "ocelot/analysis/manager.h"

namespace ocelot::analysis {

/// What `Liveness` knows, worked out for one register at a time. That costs only as much as the
/// register's life is long, whereas `Liveness` grows with blocks times registers. Not thread-safe.
class LiveRanges {
 public:
  LiveRanges(const ir::Function& function, Manager& analyses);

  /// Whether a register is written in one place, and that write precedes all reads on every path.
  bool isSettled(ir::RegisterId id) const { return settled_[id]; }

  /// The blocks at whose start the register is live, in no order.
  std::vector<ir::BlockId> liveIn(ir::RegisterId id) const;

 private:
  const ControlFlow& flow_;
  /// By register: the reachable blocks that may read what it held before them, and those that
  /// surely overwrite it.
  std::vector<std::vector<ir::BlockId>> readers_;
  std::vector<std::vector<ir::BlockId>> overwriters_;
  std::vector<bool> settled_;
  /// By block: the last search that found the register live there, or overwritten.
  mutable std::vector<uint32_t> liveMark_;
  mutable std::vector<uint32_t> overwrittenMark_;
  mutable uint32_t search_ = 0;
};

}  // namespace ocelot::analysis
