#pragma once

#include <cstddef>
#include <cstring>

#include "hydrazine/bits.h"
#include "ocelot/semantics/operation.h"

namespace ocelot::executive {

/// Copies some lanes of one array of lanes to another.
inline void copyLanes(std::byte* to, const std::byte* from, size_t laneBytes,
                      semantics::LaneMask lanes) {
  for (const unsigned lane : hydrazine::SetBits{lanes}) {
    std::memcpy(to + lane * laneBytes, from + lane * laneBytes, laneBytes);
  }
}

}  // namespace ocelot::executive
