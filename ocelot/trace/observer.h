#pragma once

#include <memory>
#include <span>

#include "ocelot/trace/events.h"

namespace ocelot::trace {

/// Watches a program run. Checkers, tracers and debuggers override the hooks that they need.
///
/// The events of one launch come from one host thread, in the order in which they happen; those of
/// different streams, and of the host's calls, may come from different threads at once. A child
/// grid that its parent waits for runs between two events of the parent, on the same thread. A hook
/// may end the launch that it is called for by throwing; the other hooks must not throw.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Asked before each launch. If any observer says yes, the launch runs on the emulator, and those
  /// that did are told what happens inside it. Otherwise it runs as if it were not observed.
  virtual bool looksInside(const LaunchEvent& /*launch*/) { return true; }
  /// These come whatever the answer was, once the code is ready to run.
  virtual void launchBegin(const LaunchEvent& /*launch*/) {}
  /// Also called when the launch ends in a fault.
  virtual void launchEnd(const LaunchEvent& /*launch*/) {}

  // Inside a launch.

  virtual void blockBegin(const BlockEvent& /*block*/) {}
  /// Does not come for the blocks that a fault cuts short.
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
  /// Comes after the last arrival, and before any waiting lane passes.
  virtual void barrierComplete(const BarrierEvent& /*barrier*/) {}

  /// A thread has queued a child grid, a copy or a fill, or has used an event.
  virtual void queued(const QueueEvent& /*work*/) {}
  /// Lanes execute `brkpt`. That is a fault unless an observer says that it deals with it.
  virtual bool takesBreakpoint() { return false; }
  /// The launch is about to end in this fault. The memory of its live blocks can still be read.
  virtual void faulted(const FaultEvent& /*fault*/) {}

  // Memory. These come on the thread that allocates or lets go of it.

  virtual void allocated(const AllocationEvent& /*allocation*/) {}
  virtual void freed(const AllocationEvent& /*allocation*/) {}
  /// The program has destroyed a context without freeing this. `freed` follows.
  virtual void abandoned(const AllocationEvent& /*allocation*/) {}
  /// A stream or graph has come to an allocation or a free. Memory that is allocated in stream
  /// order may have been `allocated` long before, and may be given out several times.
  virtual void allocatedInStream(const StreamMemoryEvent& /*memory*/) {}
  virtual void freedInStream(const StreamMemoryEvent& /*memory*/) {}

  /// Just before a copy or fill, and just after it.
  virtual void copied(const CopyEvent& /*copy*/) {}
  virtual void copyEnd(const CopyEvent& /*copy*/) {}

  // The process.

  /// The program's outermost calls of the runtime and driver APIs, on the calling thread.
  virtual void apiCallBegin(std::string_view /*function*/) {}
  virtual void apiCallEnd(std::string_view /*function*/) {}

  /// A launch, copy or fill is about to join its stream, on the thread that submits it.
  virtual void submitted(const SubmissionEvent& /*submission*/) {}

  /// The functions that events have pointed to are about to go. The module itself may be kept.
  virtual void moduleUnloaded(const std::shared_ptr<const ir::Module>& /*module*/) {}
  /// A checker has reported something new, on the thread and during the event that showed it.
  virtual void found(const FindingEvent& /*finding*/) {}

  /// The last call, when the process exits: after the program's static destructors, and after the
  /// work that was still queued. Observers are not destroyed. Returns the status to exit with.
  virtual int processExit(int status) { return status; }
};

/// Calls one hook of each observer: `notify(observers, &Observer::copied, event)`.
template <typename Hook, typename... Arguments>
void notify(std::span<Observer* const> observers, Hook hook, const Arguments&... arguments) {
  for (Observer* observer : observers) {
    (observer->*hook)(arguments...);
  }
}

}  // namespace ocelot::trace
