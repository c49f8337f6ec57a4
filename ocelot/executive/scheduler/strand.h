#pragma once

#include <array>
#include <memory>
#include <vector>

#include "ocelot/executive/routine.h"
#include "ocelot/executive/scheduler/callees.h"

namespace ocelot::executive {

/// Lanes of one group that share a call stack and take turns in its frames. A group starts as
/// one strand. When some of its lanes must wait for others, it splits, and the parts run the same
/// code on copies of the frames until they meet again.
class Strand {
 public:
  enum class State : uint8_t { Ready, AtBarrier, AtClusterBarrier, AtCollective, Finished };

  /// Borrows `frame`, a frame of the kernel.
  Strand(Group& group, const Routine& entry, Frame& frame);

  /// Makes or completes pending calls, then runs the innermost frame until it stops. `alive` is
  /// the group's lanes that have not exited. Returns false if there is no point to attend to,
  /// because a function has returned.
  bool step(Callees& callees, LaneMask& alive);

  /// Has the next steps make the call at the current point.
  void beginCall() { stack_.back().uncalled = active(); }

  /// Keeps `kept` and returns a strand of the other lanes. That one is in the same state if it
  /// has active lanes, and otherwise ready.
  std::unique_ptr<Strand> split(LaneMask kept);

  /// Takes over the lanes of a strand that is at the same place, if the frames can hold both.
  bool absorb(Strand& other);

  LaneMask lanes() const { return stack_.front().frame->active | stack_.front().frame->waiting; }
  LaneMask active() const { return frame().active; }
  bool isInKernelFrame() const { return stack_.size() == 1; }
  Frame& frame() const { return *stack_.back().frame; }
  const Routine& routine() const { return *stack_.back().routine; }
  const Point& point() const { return routine().points[frame().point]; }
  const ir::Instruction& instruction() const { return *point().instruction; }

  /// Empty unless the launch is observed.
  std::vector<trace::CallSite> callers() const;

  /// The lanes of an operand of the instruction at the current point.
  template <typename Lane = uint32_t>
  Lane* mailbox(size_t operand) const {
    auto* bytes = reinterpret_cast<std::byte*>(&frame());
    return reinterpret_cast<Lane*>(bytes + routine().mailboxOffset + operand * kMailboxStride);
  }

  State state = State::Ready;
  /// The barrier that the strand waits at.
  unsigned barrier = 0;
  /// Since it last met other lanes.
  unsigned polls = 0;
  unsigned calls = 0;

 private:
  struct FreeFrame {
    void operator()(Frame* frame) const;
  };
  using OwnedFrame = std::unique_ptr<Frame, FreeFrame>;

  struct Activation {
    const Routine* routine = nullptr;
    Frame* frame = nullptr;
    OwnedFrame storage;
    /// The lanes that entered the function.
    LaneMask entered = 0;
    /// The active lanes at a call that have yet to make it. An indirect call goes callee by callee.
    LaneMask uncalled = 0;
    /// What `Group::stackTop` was before the call.
    std::array<uint32_t, kWarpSize> callerStackTop = {};
  };

  explicit Strand(Group& group) : group_(&group) {}

  static OwnedFrame allocateFrame(const Routine& routine);
  void enterCallee(Callees& callees);
  void leaveCallee(LaneMask alive);
  uint32_t placeFrame(Activation& callee);
  void keepOnly(LaneMask kept);

  Group* group_;
  std::vector<Activation> stack_;
};

}  // namespace ocelot::executive
