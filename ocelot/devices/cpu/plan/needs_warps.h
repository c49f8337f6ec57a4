#pragma once

#include "ocelot/executive/kernel.h"

namespace ocelot::cpu {

/// Whether an operand is `%laneid`, `%warpid` or a lane mask.
bool namesWarp(const ir::Operand& operand);

/// The first instruction by which a kernel can tell which threads share a warp, if there is one.
const ir::Instruction* findNeedOfWarps(const executive::Kernel& kernel, const ir::Function& entry);

}  // namespace ocelot::cpu
