#pragma once

#include "ocelot/analysis/likely_strides.h"
#include "ocelot/devices/cpu/plan/block_slopes.h"

namespace ocelot::cpu {

/// Whether blocks that are neighbours along x share nothing, and continue each other's rows in
/// global memory. They then do best as one wide block.
bool formsWideRows(const ir::Function& kernel, const BlockSlopes& slopes,
                   const analysis::LikelyStrides& strides, uint32_t blockWidth);

}  // namespace ocelot::cpu
