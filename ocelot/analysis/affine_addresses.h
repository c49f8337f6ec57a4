#pragma once

#include <optional>
#include <vector>

#include "ocelot/analysis/manager.h"
#include "ocelot/analysis/memory_accesses.h"
#include "ocelot/analysis/shape_rules.h"

namespace ocelot::analysis {

/// How the address of each access changes from one lane of a warp to the next. The function's
/// blocks must be ordered as for `Divergence`.
struct AffineAddresses {
  /// `rules` are those of a `Divergence` for the same layout.
  AffineAddresses(const ir::Function& function, const ShapeRules& rules, const LaneLayout& layout);
  /// For whole warps, in blocks whose rows are a multiple of 32 threads.
  AffineAddresses(const ir::Function& function, Manager& analyses);

  struct Address {
    MemoryAccess access;
    Shape shape;
    /// In bytes; absent if the lanes follow no pattern that is known.
    std::optional<int64_t> stride;
    /// Whether the stride is proved, as long as no 32-bit index wraps within the warp. Otherwise it
    /// is a guess of `LikelyStrides`.
    bool isProved = false;
  };

  /// In the order of `MemoryAccesses`.
  std::vector<Address> addresses;
};

}  // namespace ocelot::analysis
