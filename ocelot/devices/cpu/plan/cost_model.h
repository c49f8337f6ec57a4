#pragma once

#include "ocelot/executive/routine.h"

namespace ocelot::cpu {

/// The host's vector registers.
struct VectorUnit {
  unsigned bytes = 32;
  unsigned registers = 16;
};

/// The grouping that is right for most kernels that cannot see their warp.
executive::Grouping usualGrouping(executive::Dim3 block);

/// The grouping that is estimated to be fastest for one such kernel:
///
/// - More lanes, with short rows packed if need be, where loops wait for their own results.
/// - Fewer where registers run out, or where addresses are regular only in short stretches.
/// - One where loops do little but gather, scatter and update memory atomically. Vectors do those
///   lane by lane as well, and also carry the lanes that have left a divergent loop.
executive::Grouping bestGrouping(const executive::BoundFunction& kernel, executive::Dim3 block,
                                 VectorUnit unit);

}  // namespace ocelot::cpu
