#pragma once

#include <span>

#include "ocelot/trace/events.h"

namespace ocelot::trace {

/// Watches a program run. Checkers, tracers and debuggers override the hooks that they need.
///
/// The events of one launch come from one host thread, in the order in which they happen; those of
/// different streams may come from different threads. Only the emulator reports what happens
/// inside a block. A hook may end the launch by throwing.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void launchBegin(const LaunchEvent& /*launch*/) {}
  /// Also called when the launch ends in a fault.
  virtual void launchEnd(const LaunchEvent& /*launch*/) {}
  virtual void blockBegin(const BlockEvent& /*block*/) {}
  virtual void blockEnd(const BlockEvent& /*block*/) {}

  virtual void beforeInstruction(const InstructionEvent& /*event*/) {}
  /// After a barrier, a call or a collective that had to wait, this comes when the lanes go on, and
  /// other instructions come between. Such lanes may go on in other company than they came in.
  virtual void afterInstruction(const InstructionEvent& /*event*/) {}

  /// Accesses that an instruction is about to make, before they are checked. A load, store or
  /// atomic reports all its lanes in one call; other instructions may make several calls.
  virtual void memoryAccess(const InstructionEvent& /*event*/,
                            std::span<const Access> /*accesses*/) {}

  /// Lanes have come to a block or cluster barrier. `afterInstruction` tells when they pass it.
  virtual void barrierArrival(const InstructionEvent& /*event*/) {}

  virtual void allocated(const AllocationEvent& /*allocation*/) {}
  virtual void freed(const AllocationEvent& /*allocation*/) {}
  virtual void copied(const CopyEvent& /*copy*/) {}
};

/// Calls one hook of each observer: `notify(observers, &Observer::copied, event)`.
template <typename Hook, typename... Arguments>
void notify(std::span<Observer* const> observers, Hook hook, const Arguments&... arguments) {
  for (Observer* observer : observers) {
    (observer->*hook)(arguments...);
  }
}

}  // namespace ocelot::trace
