#pragma once

#include <array>
#include <cstdint>

namespace ocelot::generators {

constexpr std::array<uint64_t, 32> kLaneBits = [] {
  std::array<uint64_t, 32> bits = {};
  for (unsigned lane = 0; lane < bits.size(); ++lane) bits[lane] = uint64_t{1} << lane;
  return bits;
}();

/// `value` for a lane of the mask, and otherwise 0, in a form that lets a loop become vector code.
inline uint64_t ifInLanes(uint64_t mask, unsigned lane, uint64_t value) {
  return (mask & kLaneBits[lane]) == kLaneBits[lane] ? value : 0;
}

}  // namespace ocelot::generators
