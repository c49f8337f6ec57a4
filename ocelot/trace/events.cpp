#include "ocelot/trace/events.h"

#include <algorithm>

namespace ocelot::trace {

bool StreamOrder::follows(StreamPoint other) const {
  const auto found = std::ranges::lower_bound(after, other.stream, {}, &StreamPoint::stream);
  return found != after.end() && found->stream == other.stream && found->count >= other.count;
}

bool BlockEvent::readLocal(uint32_t thread, uint64_t address, std::span<std::byte> into) const {
  constexpr uint64_t kLanes = 32;
  constexpr uint64_t kWordBytes = 4;
  const uint64_t warpStart = thread / kLanes * kLanes * localBytes;
  if (warpStart >= local.size() || address > localBytes || into.size() > localBytes - address) {
    return false;
  }
  for (std::byte& byte : into) {
    const uint64_t word = address / kWordBytes * kLanes + thread % kLanes;
    byte = local[warpStart + word * kWordBytes + address++ % kWordBytes];
  }
  return true;
}

}  // namespace ocelot::trace
