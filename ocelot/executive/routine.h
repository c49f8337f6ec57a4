#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "ocelot/executive/group.h"
#include "ocelot/executive/kernel.h"

/// What a back end gives the block scheduler: functions that run a group of lanes until they
/// return or must wait. Barriers, calls, polling and lanes that meet from different places are
/// the scheduler's work, and so are the same on both CPU devices.
namespace ocelot::executive {

/// An index into `Routine::points`.
using PointId = uint32_t;
constexpr PointId kEntryPoint = 0;
/// No lane is left in the function.
constexpr PointId kFinished = ~PointId{0};
/// From `Routine::run`: the groups need the scheduler's attention one by one.
constexpr PointId kScattered = kFinished - 1;

/// How often a routine goes round polling loops before it stops at a `Poll` point.
constexpr uint32_t kPollTurns = 32;

/// The start of one function's state for one group. The back end's part follows it. The scheduler
/// may copy a frame byte for byte and give each copy some of the lanes.
struct alignas(64) Frame {
  /// Where the routine stopped and will go on.
  PointId point = kEntryPoint;
  /// The lanes at `point`. On resuming it can be empty, if `waiting` is not.
  LaneMask active = 0;
  /// The lanes that wait elsewhere in this function for their turn. On resuming, a routine
  /// forgets those that are no longer in this mask.
  LaneMask waiting = 0;
  /// The group's lanes that have not exited, wherever they are. The routine clears the lanes that
  /// execute `exit`, or a kernel's `ret`.
  LaneMask alive = 0;
  /// `Special::FrameBase`.
  uint32_t localBase = 0;
};

/// At a point with an instruction, operand n lies at `Routine::mailboxOffset + n * kMailboxStride`
/// in the frame: the routine puts the sources there, and finds the results there on resuming.
constexpr size_t kMailboxStride = 256;

/// A place where a routine can stop.
struct Point {
  enum class Kind : uint8_t {
    Entry,
    /// An instruction that `Synchronises`. Its lanes resume with none `waiting`.
    Barrier,
    /// A `Collective` one, when some of its members are alive but not active.
    Collective,
    /// See `callsDeviceFunction`. Only the address of an indirect callee goes into the mailbox.
    Call,
    /// The header of a polling loop, after `kPollTurns` turns.
    Poll,
  };

  Kind kind = Kind::Entry;
  /// For a `Poll`, any instruction of the loop, to say where it is.
  const ir::Instruction* instruction = nullptr;
};

/// Whether this is `__syncthreads()`: barrier 0 for the whole block, with no result. Such a point
/// needs nothing in the mailbox.
bool isPlainBarrier(const ir::Instruction& instruction);

/// One function in executable form. Immutable, and run by many host threads at once.
class Routine {
 public:
  virtual ~Routine() = default;

  /// Runs one group from `frame.point` until it stops, and updates the frame. Throws `Fault`.
  virtual void resume(Group& group, Frame& frame) const = 0;

  /// Does the same for all groups of a block, whose frames lie `frameBytes` apart. At
  /// `kEntryPoint` the frames hold nothing yet; otherwise each is at `from` or finished.
  /// Returns `kFinished` if all have finished (the frames may then be stale), a point if all the
  /// others are there with none `waiting`, and otherwise `kScattered`.
  virtual PointId run(std::span<Group> groups, std::byte* frames, PointId from) const;

  /// Moves the values of `from`'s active lanes into `into`, which is at the same point. Returns
  /// false, and changes nothing, if one frame cannot hold both. Without `commit` it only answers.
  /// The header and the mailbox are left to the caller.
  virtual bool merge(Frame& into, const Frame& from, bool commit) const = 0;

  bool canPoll() const;

  const BoundFunction* function = nullptr;
  /// A multiple of `alignof(Frame)`.
  size_t frameBytes = sizeof(Frame);
  size_t mailboxOffset = 0;
  std::vector<Point> points;
  /// Whether `run` always finishes, and can do `Block::run` blocks in one call.
  bool takesRuns = false;
};

/// How a block's threads are divided into groups.
struct Grouping {
  unsigned lanes = kWarpSize;
  /// Each row of the block starts a new group, so that `%tid.y` is the same in all its lanes.
  bool byRow = false;

  bool operator==(const Grouping&) const = default;
};

/// A kernel and its callees in executable form. Thread-safe.
class Executable {
 public:
  virtual ~Executable() = default;

  virtual Grouping grouping() const = 0;
  virtual const Routine& entry() = 0;
  /// By index in `Module::functions`; made on first use.
  virtual const Routine& callee(uint32_t function) = 0;
};

/// The emulator or the JIT. Thread-safe.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Makes the code for a launch, or finds it made. Throws `Fault`.
  virtual std::shared_ptr<Executable> prepare(const Launch& launch) = 0;
  /// Drops the code of a kernel that is about to be unloaded.
  virtual void forget(const Kernel& kernel) = 0;
};

}  // namespace ocelot::executive
