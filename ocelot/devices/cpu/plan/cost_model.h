#pragma once

#include "ocelot/analysis/shape_rules.h"

namespace ocelot::cpu {

/// The number of lanes for a kernel that `layout` puts in 16. It is 1 where the kernel's
/// loops do little but gather, scatter and update memory atomically: vectors do those
/// lane by lane as well, and also carry the lanes that have left a divergent loop.
unsigned chooseLanes(const ir::Function& kernel, const analysis::LaneLayout& layout);

}  // namespace ocelot::cpu
