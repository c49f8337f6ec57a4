#pragma once

#include <cstddef>
#include <span>

namespace ocelot::trace {

/// The parity of the phase in progress, from the 8 bytes of an `mbarrier` object in shared memory.
inline bool mbarrierParity(std::span<const std::byte> object) {
  return (object[7] & std::byte{0x80}) != std::byte{0};
}

}  // namespace ocelot::trace
