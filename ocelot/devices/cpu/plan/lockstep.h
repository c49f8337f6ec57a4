#pragma once

#include <optional>
#include <vector>

#include "ocelot/analysis/divergence.h"
#include "ocelot/analysis/likely_strides.h"
#include "ocelot/devices/cpu/plan/block_slopes.h"
#include "ocelot/devices/cpu/plan/variant.h"

namespace ocelot::cpu {

class Stops;

/// The proof that a kernel never needs the scheduler: all its threads that have not exited come to
/// the same `__syncthreads()` each time, and nothing else makes them wait. One function then runs a
/// whole block, with a loop over the groups between barriers.
struct Lockstep {
  /// What the proof is made from. `stops` are those that the scheduler would need.
  struct Facts {
    const ir::Function& function;
    const analysis::ControlFlow& flow;
    const analysis::Liveness& liveness;
    const analysis::Divergence& divergence;
    const analysis::LikelyStrides& strides;
    const BlockSlopes& slopes;
    const Stops& stops;
    bool hasLocalMemory;
  };

  static std::optional<Lockstep> prove(const Facts& facts, const Variant& variant);

  /// Of a block, if its shape is known. A single group has no one to wait for at a barrier.
  std::optional<uint32_t> groups;
  /// Whether some groups can have finished, or be in a stepped loop, while others are elsewhere.
  bool groupsDrift = false;
  /// By basic block: whether every lane of the group is active there.
  std::vector<bool> isWhole;
  /// By register: whether it is the same in all threads of the block.
  std::vector<bool> isCommon;
  /// By basic block: the header of a loop through which the groups go turn by turn, together.
  std::vector<bool> isSteppedHeader;
  /// The accesses of strided loops, stepped or not.
  std::vector<const ir::Instruction*> streams;
  /// Blocks that share nothing can run as one wide block, row by row, so that they go through
  /// memory in its order. This is the most that do.
  uint32_t blocksTogether = 1;
};

}  // namespace ocelot::cpu
