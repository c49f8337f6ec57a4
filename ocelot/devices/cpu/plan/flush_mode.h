#pragma once

#include "ocelot/ir/module.h"

namespace ocelot::cpu {

/// Whether all of a function's floating-point arithmetic is single-precision `.ftz`, as under
/// `-use_fast_math`. The processor can then flush subnormals itself, by the same rule as a GPU.
bool canFlushInHardware(const ir::Function& function);

}  // namespace ocelot::cpu
