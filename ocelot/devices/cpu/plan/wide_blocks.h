#pragma once

#include "ocelot/analysis/likely_strides.h"

namespace ocelot::cpu {

/// Whether blocks that are neighbours along x share nothing, and continue each other's rows in
/// global memory. They then do best as one wide block.
bool formsWideRows(const ir::Function& kernel, const analysis::ShapeRules& rules,
                   const analysis::LikelyStrides& strides, uint32_t blockWidth);

}  // namespace ocelot::cpu
