#pragma once

#include <optional>
#include <span>

#include "hydrazine/bits.h"
#include "ocelot/checkers/model/ids.h"
#include "ocelot/trace/events.h"

namespace ocelot::checkers {

/// The accesses of neighbouring lanes that all have the same address, or that lie one after
/// another. Most instructions have one or two runs, and the checks treat each as a whole.
struct Run {
  /// Of its lowest lane.
  trace::Access first;
  uint32_t count = 1;
  /// Whether the lanes have the same address. A single lane does.
  bool isUniform = true;
  /// See `hullOf`.
  bool isHull = false;

  uint64_t bytes() const { return isUniform ? first.bytes : uint64_t{first.bytes} * count; }
  LaneMask lanes() const { return static_cast<LaneMask>(hydrazine::lowBits(count)) << first.lane; }
  /// From its first byte to that of a lane.
  uint64_t offsetOf(unsigned lane) const {
    return isUniform ? 0 : uint64_t{lane - first.lane} * first.bytes;
  }
  Run only(unsigned lane) const {
    Run single{first};
    single.first.address += offsetOf(lane);
    single.first.lane = lane;
    return single;
  }
};

/// Divides an event's accesses, whose lanes ascend, and returns how many runs it has written.
size_t findRuns(std::span<const trace::Access> accesses, std::span<Run, kWarpSize> runs);

/// The bytes from the first of several runs to the last, as one access of all their lanes. Nothing
/// if they are in different memories or very far apart, or if any is misaligned.
std::optional<Run> hullOf(std::span<const Run> runs);

}  // namespace ocelot::checkers
