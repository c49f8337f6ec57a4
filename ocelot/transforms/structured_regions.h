#pragma once

#include <vector>

#include "ocelot/analysis/control_flow.h"

namespace ocelot::transforms {

/// What is left of a function's flow when each of these has been folded into its first block, for
/// as long as there is one:
///  - a sequence;
///  - a choice whose arms meet at one block, or never come back, as after `ret`, `exit` or `trap`;
///  - a loop with one entry and one exit, which may be at its start, in its middle or at its end.
/// A function is structured if one region is left.
struct StructuredRegions {
  explicit StructuredRegions(const analysis::ControlFlow& flow);

  bool isStructured() const { return entries.size() == 1 && successors[0].empty(); }

  /// A region is known by its first block. These ascend.
  std::vector<ir::BlockId> entries;
  /// By block; `kNoBlock` if it is unreachable.
  std::vector<ir::BlockId> regionOf;
  /// By region. If it has several, one branch chooses among them.
  std::vector<std::vector<ir::BlockId>> successors;
};

}  // namespace ocelot::transforms
