#pragma once

#include "hydrazine/bits.h"
#include "ocelot/executive/kernel.h"
#include "ocelot/executive/launch.h"

namespace ocelot::executive {

/// A GPU hands out shared memory in units of this size, and checks no more finely.
constexpr uint32_t kSharedGranule = 128;

/// Spare bytes on both sides of a block's shared memory, for the idle lanes of compiled code.
constexpr uint32_t kSharedSlack = 16384;

/// The first shared address that is out of bounds in a launch's blocks.
inline uint32_t sharedBytesFor(const Launch& launch) {
  return hydrazine::roundUp(launch.kernel->dynamicSharedOffset() + launch.dynamicSharedBytes,
                            kSharedGranule);
}

/// The end of a kernel's last parameter.
inline uint32_t parameterBytesOf(const Kernel& kernel) {
  const std::vector<Slot>& slots = kernel.parameters();
  return slots.empty() ? 0 : slots.back().offset + slots.back().bytes;
}

}  // namespace ocelot::executive
