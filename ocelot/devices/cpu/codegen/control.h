#pragma once

#include "ocelot/devices/cpu/codegen/emitter.h"

namespace ocelot::cpu {

/// What the code for a group returns, besides a point or `kFinished`: it has stopped with lanes
/// waiting. It is above every point, and `kFinished` is below them all as a signed number.
constexpr uint32_t kStoppedApart = 0x7fffffff;

/// Emits a function's code for one group, at the builder's position in an empty LLVM function.
/// Returns, by point, the LLVM block that resumes there; the caller branches to them.
std::vector<llvm::BasicBlock*> emitControlFlow(Emitter& emitter);

}  // namespace ocelot::cpu
