#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "ocelot/ir/module.h"
#include "ocelot/trace/symbols.h"

/// What observers are told. An event and its views last for the call of the hook alone; the IR that
/// it points to lasts until its module is unloaded.
namespace ocelot::trace {

/// x, y and z.
using Coordinates = std::array<uint32_t, 3>;
/// Bit n stands for lane n.
using LaneMask = uint32_t;

/// The `count`-th command of a stream. Streams are numbered from 1 in the order of their creation,
/// over all devices; the parallel branches of a graph count as streams too.
struct StreamPoint {
  uint32_t stream = 0;
  uint64_t count = 0;
};

/// Where a command stands in the order that the program has asked for: by streams, events, graph
/// edges and the host's waits. Commands that merely happened to end earlier are not part of it.
struct StreamOrder {
  StreamPoint point;
  /// For each stream the last command that this one follows, or is. Sorted by stream.
  std::span<const StreamPoint> after;
  /// As in the `SubmissionEvent` of a launch, copy or fill.
  uint64_t command = 0;

  bool follows(StreamPoint other) const;
};

/// The origin of work that a kernel has queued. Such work has the `StreamOrder` of the host's
/// launch that it descends from.
struct Parent {
  /// `LaunchEvent::id`, or 0 if the host has queued the work.
  uint64_t launch = 0;
  /// `QueueEvent::index`.
  uint64_t index = 0;
};

struct LaunchEvent {
  const ir::Module* module = nullptr;
  /// The entry as parsed.
  const ir::Function* kernel = nullptr;
  /// Demangled.
  std::string_view name;
  /// `%gridid`: counts the launches of one context, from 1.
  uint64_t id = 0;
  Coordinates grid = {1, 1, 1};
  Coordinates block = {1, 1, 1};
  Coordinates cluster = {1, 1, 1};
  uint32_t dynamicSharedBytes = 0;
  std::span<const std::byte> parameters;
  bool cooperative = false;
  /// The ordinal of the CUDA device, before `CUDA_VISIBLE_DEVICES` is applied.
  uint32_t device = 0;
  StreamOrder order;
  Parent parent;
  /// Counts the launches that the process has submitted, from 0, in whichever order they run.
  uint64_t number = 0;
  /// 0 for the host's launch. The grids that descend from it have its number, and count from 1.
  uint64_t child = 0;
  /// For `launchEnd`.
  bool hasFailed = false;
};

struct SubmissionEvent {
  /// Counts the launches, copies and fills of the process that are observed, from 1.
  uint64_t command = 0;
  bool isLaunch = false;
};

/// Blocks that wait for one another, and those of a cluster, are live at the same time. The views
/// of a block's memory last until it ends.
struct BlockEvent {
  Coordinates index = {};
  uint32_t clusterRank = 0;
  /// The block's shared memory, from shared address 0.
  std::span<const std::byte> shared;
  /// The local memory of all its threads, interleaved, and how much each has.
  std::span<const std::byte> local;
  uint32_t localBytes = 0;

  /// Returns false, having read nothing, unless the thread has all those bytes.
  bool readLocal(uint32_t thread, uint64_t address, std::span<std::byte> into) const;
};

/// The registers of the running function, in all lanes of a warp.
class Registers {
 public:
  /// The bits of a register, zero-extended; a predicate is 0 or 1. `word` 1 is the upper half of
  /// a `.b128` register.
  virtual uint64_t read(ir::RegisterId id, unsigned lane, unsigned word = 0) const = 0;
  /// All 32 lanes side by side, each of 4 bytes or the register's size if that is more. Bits above
  /// that size mean nothing. Null for a register that no instruction names.
  virtual const void* lanes(ir::RegisterId id) const = 0;

 protected:
  ~Registers() = default;
};

/// Some lanes of one warp at one instruction.
struct InstructionEvent {
  Coordinates block = {};
  /// Lane n is thread `32 * warp + n` of the block.
  uint32_t warp = 0;
  /// The function as it runs: variables have become addresses.
  const ir::Function* function = nullptr;
  ir::BlockId basicBlock = 0;
  const ir::Instruction* instruction = nullptr;
  /// The lanes that have reached the instruction.
  LaneMask active = 0;
  /// Those of them whose guard holds. For a `bra`, these take the branch.
  LaneMask executing = 0;
  /// The local address of the function's variables.
  uint32_t frameBase = 0;
  const Registers* registers = nullptr;
  /// The instruction's number in `function`, counted from 0 through its blocks in order.
  uint32_t index = 0;
  const FunctionSymbols* symbols = nullptr;
  /// The calls that have led to `function`, the kernel's first.
  std::span<const CallSite> callers;
};

struct BarrierEvent {
  /// The `number` of the cluster's barrier, which is reported for each of its blocks in turn.
  static constexpr uint32_t kCluster = 16;

  Coordinates block = {};
  uint32_t number = 0;
  /// Bit n: warp n has taken part. It may also be set for a warp that has exited.
  uint32_t warps = 0;
};

/// A call of the device runtime that bears on the order of a grid's work.
struct QueueEvent {
  enum class Kind : uint8_t { Work, RecordEvent, AwaitEvent };
  /// Numbered as in CUDA. Lower streams are the block's or thread's own, and higher ones created.
  static constexpr uint64_t kTailStream = 3;
  static constexpr uint64_t kFireAndForgetStream = 4;

  Kind kind = Kind::Work;
  Coordinates block = {};
  /// The linear index within the block.
  uint32_t thread = 0;
  uint64_t stream = 0;
  /// Counts the grid's `Work` from 0; otherwise the event's handle.
  uint64_t index = 0;
};

struct FaultEvent {
  enum class Kind : uint8_t { Memory, Deadlock, Other };

  Kind kind = Kind::Other;
  std::string_view message;
};

enum class AccessKind : uint8_t { Read, Write, Atomic };

/// One lane's access, with a generic address resolved to the space that it lies in.
struct Access {
  /// Within `space`.
  uint64_t address = 0;
  uint32_t bytes = 0;
  /// `Global`, `Shared`, `Local`, `Const` or `Param`.
  ir::Space space = ir::Space::Global;
  AccessKind kind = AccessKind::Read;
  uint8_t lane = 0;
  /// For `Shared`, the block of the cluster that owns the memory.
  uint8_t clusterRank = 0;
};

enum class MemoryKind : uint8_t {
  Device,
  Pinned,
  Managed,
  Registered,
  /// A module's `.global` or `.const` variable.
  Variable,
  /// From `malloc` in a kernel.
  Heap,
  /// Physical memory or a file mapped into device addresses, which others may have written.
  Mapped,
  /// Ocelot's own, which kernels may use: the barrier of a cooperative grid, for instance.
  Internal,
};

struct AllocationEvent {
  uint64_t address = 0;
  uint64_t bytes = 0;
  MemoryKind kind = MemoryKind::Device;
  /// Of a `Variable`.
  std::string_view name;
};

struct StreamMemoryEvent {
  uint64_t address = 0;
  uint64_t bytes = 0;
  StreamOrder order;
};

/// A copy or fill, or one slice of it: `rows` runs of `bytes` each. Pageable memory may have been
/// copied to another address first.
struct CopyEvent {
  uint64_t destination = 0;
  /// 0 for a fill.
  uint64_t source = 0;
  uint64_t bytes = 0;
  uint64_t rows = 1;
  uint64_t destinationPitch = 0;
  uint64_t sourcePitch = 0;
  /// What a fill repeats, and its size.
  uint64_t value = 0;
  uint32_t valueBytes = 0;
  uint32_t device = 0;
  StreamOrder order;
  Parent parent;
};

struct FindingEvent {
  /// "memory", "race", "init", "sync" or "leak".
  std::string_view check;
  /// The first line of the report, which has been printed.
  std::string_view message;
  /// Whether it is about a thread of the running launch, and then that thread's indices.
  bool hasThread = false;
  Coordinates block = {};
  Coordinates thread = {};
};

}  // namespace ocelot::trace
