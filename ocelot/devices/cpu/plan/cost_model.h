#pragma once

#include "ocelot/analysis/shape_rules.h"

namespace ocelot::cpu {

/// Whether a kernel should run one thread at a time, and not in lanes laid out like this. That is
/// so where its loops do little but gather, scatter and update memory atomically: vectors do those
/// lane by lane as well, and also carry the lanes that have left a divergent loop.
unsigned chooseLanes(const ir::Function& kernel, const analysis::LaneLayout& layout);

}  // namespace ocelot::cpu
