#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <memory>
#include <vector>

#include "ocelot/checkers/race/clock.h"

/// What running threads know to have happened. Each block has one clock, which ticks whenever any
/// of its threads synchronises, so barriers of a whole block or warp are just a time. Only what
/// goes beyond those is kept in a `Clock`.
namespace ocelot::checkers {

/// By `Scope`.
using ScopedClocks = std::array<Clock, 3>;
/// What has been released at each address.
using Published = boost::unordered_flat_map<uint64_t, Clock>;

/// What fences add to relaxed accesses.
struct Fenced {
  /// As of the last releasing fence, for later strong writes to publish.
  ScopedClocks released;
  /// What strong reads have seen published, for a later fence to acquire.
  ScopedClocks observed;

  void join(const Fenced& other) {
    for (size_t scope = 0; scope < released.size(); ++scope) {
      released[scope].join(other.released[scope]);
      observed[scope].join(other.observed[scope]);
    }
  }
};

/// For lanes that have synchronised without the rest of their warp.
struct LaneKnowledge {
  std::array<Clock, kWarpSize> known;
  /// `met[a][b]`: the time before which lane a knows lane b's accesses.
  std::array<std::array<uint32_t, kWarpSize>, kWarpSize> met = {};
};

/// A copy that has not been waited for, or the end of a group of them.
struct CopyEntry {
  /// 0 for the end of a group.
  uint32_t ticket = 0;
  LaneMask lanes = 0;
  bool isBulk = false;
  /// An mbarrier has been told to count its end.
  bool isSignalled = false;
};

struct WarpKnowledge {
  /// When all its lanes last met.
  uint32_t meetingTime = 0;
  Clock known;
  std::unique_ptr<LaneKnowledge> lanes;
  std::unique_ptr<Fenced> fenced;
  std::vector<CopyEntry> copies;
};

/// The asynchronous copies of one warp at one instruction.
struct Ticket {
  /// The lanes that have waited for theirs, and when the first did.
  LaneMask ended = 0;
  uint32_t time = 0;
};

/// A barrier in memory, of which one bit flips when a phase is complete.
struct PhaseKnowledge {
  /// All arrivals so far, and those of the phases that are complete.
  Clock arrived;
  Clock complete;
  bool parity = false;

  /// Each access to the barrier is announced, and ends at most one phase.
  void update(bool now) {
    if (now != parity) complete = arrived;
    parity = now;
  }
};

struct BlockKnowledge {
  uint32_t time = 1;
  /// When all its threads last met.
  uint32_t barrierTime = 0;
  Clock known;
  Fenced fenced;
  Published published;
  /// By barrier, what the warps that did not wait have brought.
  std::map<uint32_t, Clock> arrived;
  std::vector<Ticket> tickets;
  /// By shared address.
  std::map<uint64_t, PhaseKnowledge> mbarriers;
};

struct ClusterKnowledge {
  Published published;
  /// All arrivals at its barrier so far, and those of the phases that are complete.
  Clock arrived;
  Clock complete;
};

}  // namespace ocelot::checkers
