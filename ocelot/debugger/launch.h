#pragma once

#include <map>
#include <string>
#include <vector>

#include "ocelot/debugger/warp.h"
#include "ocelot/trace/source.h"

namespace ocelot::debugger {

using trace::Coordinates;
using trace::coordinatesAt;
using trace::describe;
using trace::linearIndex;
using trace::volumeOf;

/// A block that has started and not ended.
struct Block {
  trace::BlockEvent event;
  std::vector<Warp> warps;
};

/// What is known of a grid that is running.
struct Launch {
  explicit Launch(const trace::LaunchEvent& event);

  void beginBlock(const trace::BlockEvent& event);
  bool hasStarted(uint64_t block) const { return block < started.size() && started[block]; }
  /// The linear index of the block with this rank in the cluster of `block`.
  uint64_t peerOf(uint64_t block, uint32_t rank) const;
  uint32_t warpsPerBlock() const { return (volumeOf(blockSize) + kWarpSize - 1) / kWarpSize; }
  /// The lanes of a warp that hold a thread.
  LaneMask lanesOf(uint32_t warp) const;

  const ir::Module* module;
  const ir::Function* kernel;
  /// Its number; "3.1" for the first grid that descends from launch 3.
  std::string name;
  Coordinates gridSize;
  Coordinates blockSize;
  Coordinates clusterSize;
  std::vector<std::byte> parameters;
  /// Both by linear index.
  std::map<uint64_t, Block> blocks;
  std::vector<bool> started;
  /// The breakpoints on the kernel that it has hit, and will not hit again.
  std::vector<unsigned> spentBreakpoints;
};

/// "Launch 0: scale(float*), grid (2,1,1), block (64,1,1)".
std::string describe(const Launch& launch);

/// A function on a thread's stack, called or inlined.
struct Frame {
  trace::SourcePosition source;
  bool isInlined = false;
  /// These are of the function that was called, into which this one may be inlined.
  const ir::Function* function = nullptr;
  const ir::Instruction* instruction = nullptr;
  size_t depth = 0;
  uint32_t base = 0;
};

/// Any thread of a launch, by linear indices.
struct Thread {
  enum class State : uint8_t { NotStarted, Live, Exited };

  Launch* launch = nullptr;
  uint64_t block = 0;
  uint32_t index = 0;

  uint32_t warpIndex() const { return index / kWarpSize; }
  unsigned lane() const { return index % kWarpSize; }
  Thread inLane(unsigned other) const { return {launch, block, index - lane() + other}; }
  bool sharesWarpWith(const Thread& other) const { return inLane(0) == other.inLane(0); }

  State state() const;
  /// Null unless its block is live.
  const Block* liveBlock() const;
  const Warp* warp() const;
  /// Null unless it is `Live`.
  const Position* position() const;
  /// Innermost first. Empty unless it is `Live`.
  std::vector<Frame> stack() const;
  /// "block (0,0,0), thread (33,0,0), warp 1, lane 1".
  std::string name() const;

  bool operator==(const Thread&) const = default;
};

/// Some lanes of a warp at an instruction.
struct Lanes {
  /// Any thread of the warp.
  Thread origin;
  LaneMask mask = 0;

  bool contains(const Thread& thread) const {
    return origin.sharesWarpWith(thread) && hasLane(mask, thread.lane());
  }
};

}  // namespace ocelot::debugger
