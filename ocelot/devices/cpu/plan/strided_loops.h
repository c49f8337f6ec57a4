#pragma once

#include <vector>

#include "ocelot/analysis/divergence.h"
#include "ocelot/analysis/likely_strides.h"
#include "ocelot/analysis/loops.h"

namespace ocelot::cpu {

/// A loop such as `for (i = thread; i < n; i += threads)`. Left to itself, a group would touch one
/// cache line in each turn, far from the last; a block's groups together read a stretch of memory.
struct StridedLoop {
  ir::BlockId header = 0;
  /// Those of global memory in which neighbouring lanes are neighbours.
  std::vector<const ir::Instruction*> accesses;
};

/// Only loops without a barrier, and of nested ones the innermost.
std::vector<StridedLoop> findStridedLoops(const ir::Function& function,
                                          const analysis::Loops& loops,
                                          const analysis::Divergence& divergence,
                                          const analysis::LikelyStrides& strides);

}  // namespace ocelot::cpu
