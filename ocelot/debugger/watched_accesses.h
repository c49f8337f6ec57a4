#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocelot/debugger/session.h"

namespace ocelot::debugger {

/// The watchpoints that one instruction, or one copy, touches. What it has done is known only when
/// it is complete.
class WatchedAccesses {
 public:
  /// Call this before the access. A copy has no lanes.
  void note(const Session& session, const Place& place, uint64_t bytes, trace::AccessKind kind,
            LaneMask lanes);
  bool isEmpty() const { return touched_.empty(); }
  /// Call this after all of them. `origin` is the warp's lane 0, unless it was a copy; `doer` says
  /// where the instruction is.
  std::optional<Stop> settle(Session& session, const std::optional<Thread>& origin,
                             const std::string& doer);

 private:
  struct Touch {
    LaneMask lanes = 0;
    bool writes = false;
    std::vector<std::byte> before;
  };

  /// By the number of the watchpoint.
  std::map<unsigned, Touch> touched_;
};

}  // namespace ocelot::debugger
