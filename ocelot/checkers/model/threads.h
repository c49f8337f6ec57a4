#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "ocelot/checkers/init/undefined_registers.h"
#include "ocelot/checkers/memory/pointer_tags.h"
#include "ocelot/checkers/model/code.h"
#include "ocelot/checkers/model/objects.h"
#include "ocelot/checkers/race/barrier_interval.h"
#include "ocelot/checkers/race/knowledge.h"

/// What the checks keep for the threads of a launch while they run.
namespace ocelot::checkers {

/// The registers of one function at one depth of calls. A lane has at most one such activation.
struct Frame {
  std::shared_ptr<Function> function;
  PointerTags tags;
  UndefinedRegisters undefined;
};

struct Warp {
  uint32_t index = 0;
  LaneMask alive = 0;
  /// The lanes that have yet to execute the first instruction of the kernel or of a callee.
  LaneMask entering = 0;
  /// The lanes that wait in a collective, the members that each has named, and where.
  LaneMask meeting = 0;
  std::array<LaneMask, kWarpSize> members = {};
  std::array<SiteId, kWarpSize> meetingSites = {};
  Frame kernel;
  std::map<std::pair<size_t, const ir::Function*>, Frame> callees;
  UndefinedLocals undefinedLocals;
  LocalPointers localPointers;
  WarpKnowledge order;
};

struct Block;

/// Without clusters, each block has one of its own.
struct Cluster {
  /// By rank. Blocks stay until the whole cluster has ended.
  std::vector<std::unique_ptr<Block>> blocks;
  size_t running = 0;
  ClusterKnowledge order;
};

/// Lanes that have come to a barrier.
struct Arrival {
  uint32_t number = 0;
  uint32_t warp = 0;
  LaneMask lanes = 0;
  SiteId site = 0;
  const Step* step = nullptr;
};

struct Block {
  BlockNumber number = 0;
  trace::Coordinates index = {};
  bool hasEnded = false;
  Cluster* cluster = nullptr;
  std::span<const std::byte> shared;
  uint32_t localBytes = 0;
  Shadow shadow;
  BarrierInterval interval;
  std::vector<Warp> warps;
  std::vector<Arrival> arrivals;
  BlockKnowledge order;
};

/// An operation while it runs.
struct Activity {
  Operation* operation = nullptr;
  trace::StreamOrder order;
  /// For work that a kernel has queued, what it follows within the host's launch.
  Clock known;
  /// Whether it follows the last few operations that this was asked of.
  std::array<std::pair<const Operation*, bool>, 4> verdicts = {};
};

struct Launch : Activity {
  /// That of `launchBegin`, which the scheduler keeps until the launch has ended.
  const trace::LaunchEvent* event = nullptr;
  /// By the linear index of their first block.
  std::unordered_map<uint64_t, std::unique_ptr<Cluster>> clusters;
  /// Those that have ended, whose memory is used again.
  std::vector<std::unique_ptr<Cluster>> spare;
  std::unordered_map<BlockNumber, Block*> blocks;
  PhaseKnowledge gridBarrier;
  Readings readings;

  Block& begin(const trace::BlockEvent& block);
  void end(const trace::BlockEvent& block);
  Block& blockAt(trace::Coordinates index) const;
};

/// The instruction that is being checked.
struct Cursor {
  Launch* launch = nullptr;
  Block* block = nullptr;
  Warp* warp = nullptr;
  Frame* frame = nullptr;
  Function* function = nullptr;
  size_t depth = 0;
  SiteId caller = 0;
  /// `function->sites[caller]`.
  SiteId* sites = nullptr;
  const Step* step = nullptr;
  uint32_t index = 0;
  /// Those that execute it.
  LaneMask lanes = 0;
  /// Valid during the instruction's own events.
  const trace::InstructionEvent* event = nullptr;

  unsigned firstLane() const { return std::countr_zero(lanes) % kWarpSize; }
};

/// Where a run of accesses lands.
struct Target {
  /// The allocation; or else the variable, if it is known.
  Object* object = nullptr;
  /// Null unless the memory is global or shared.
  Shadow* shadow = nullptr;
  /// Of the run's first byte, within the shadow.
  uint64_t offset = 0;
  /// The block whose shared memory it is.
  Block* owner = nullptr;

  Target advanced(uint64_t bytes) const { return {object, shadow, offset + bytes, owner}; }
};

}  // namespace ocelot::checkers
