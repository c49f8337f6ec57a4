#pragma once

#include <vector>

#include "ocelot/analysis/divergence.h"
#include "ocelot/analysis/likely_strides.h"
#include "ocelot/analysis/loops.h"

namespace ocelot::cpu {

/// A loop that moves far through global memory with each turn, as a grid-stride loop does, or a
/// stencil that marches through planes. A group touches one cache line of each array in a turn, and
/// the processor cannot tell where it goes next.
struct StridedLoop {
  analysis::LoopId loop = 0;
  /// Those that move so, and in which neighbouring lanes are neighbours. One for each register.
  std::vector<const ir::Instruction*> accesses;
  /// Whether the groups should take their turns together, and so read stretches of memory. Not if a
  /// barrier makes them anyway, nor if the loop only adds up a column: that keeps its sum in a
  /// register, and the next group finds the rest of each line in the cache.
  bool isStepped = false;
};

/// Of nested loops, only the innermost that is strided.
std::vector<StridedLoop> findStridedLoops(const ir::Function& function,
                                          const analysis::Loops& loops,
                                          const analysis::Divergence& divergence,
                                          const analysis::LikelyStrides& strides);

}  // namespace ocelot::cpu
