#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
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

/// The 64 bits numbered `word` of one lane's value, zero-extended; 0 if there are no such bits.
inline uint64_t wordOfLane(const void* lanes, ir::Type type, unsigned lane, unsigned word) {
  const size_t laneBytes = semantics::laneBytes(type);
  const size_t skipped = word * sizeof(uint64_t);
  if (lanes == nullptr || lane >= semantics::kWarpSize || skipped >= laneBytes) return 0;
  uint64_t value = 0;
  std::memcpy(&value, static_cast<const std::byte*>(lanes) + lane * laneBytes + skipped,
              std::min(laneBytes, sizeof value));
  return value & hydrazine::lowBits(ir::bitsOf(type));
}

}  // namespace ocelot::executive
