#pragma once

#include "ocelot/trace/observer.h"

namespace ocelot::trace {

/// Takes the instructions of one launch.
class InstructionSink {
 public:
  /// A warp begins or resumes in a function. `warp` lasts while it runs, and its fields for single
  /// instructions are not set. Only the registers that the next instruction reads have their
  /// values.
  virtual void enter(const InstructionEvent& warp) = 0;
  /// Like `beforeInstruction`. Returns whether to be told of the instruction's accesses.
  virtual bool step(uint32_t index, LaneMask active, LaneMask executing) = 0;
  virtual void access(std::span<const Access> accesses) = 0;

 protected:
  ~InstructionSink() = default;
};

/// An observer that follows the flow of instructions and needs no more from inside a block. When it
/// alone looks inside a launch, the emulator calls its sink directly, which is several times
/// cheaper.
class Follower : public Observer {
 public:
  /// For the launch that this thread is running.
  virtual InstructionSink& sink() = 0;

  void beforeInstruction(const InstructionEvent& event) final {
    InstructionSink& target = sink();
    target.enter(event);
    target.step(event.index, event.active, event.executing);
  }
  /// So a sink may also be told of accesses that it has not asked for.
  void memoryAccess(const InstructionEvent& /*event*/, std::span<const Access> accesses) final {
    sink().access(accesses);
  }
  void afterInstruction(const InstructionEvent& /*event*/) final {}
  void barrierArrival(const InstructionEvent& /*event*/) final {}
};

}  // namespace ocelot::trace
