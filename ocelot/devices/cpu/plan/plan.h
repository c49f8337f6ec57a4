#pragma once

#include "ocelot/devices/cpu/plan/frame_layout.h"
#include "ocelot/devices/cpu/plan/nan_policy.h"
#include "ocelot/devices/cpu/plan/variant.h"

namespace ocelot::cpu {

/// All that is decided about a function before any LLVM IR is made for it.
struct Plan {
  Plan(const executive::Kernel& owner, const executive::BoundFunction& bound, const Variant& chosen,
       const PointerParameters& kernelPointers, bool hasTimeLimit);
  Plan(const Plan&) = delete;

  /// Whether every lane of a group is known to be active in a basic block.
  bool isWhole(ir::BlockId block) const { return lockstep && lockstep->isWhole[block]; }

  /// Whether an instruction is a store that should pass the caches by.
  bool streams(const ir::Instruction& access) const {
    return lockstep && pointers.covers(access, variant.streamedPointers);
  }

  const executive::Kernel& kernel;
  const ir::Function& function;
  /// Of the function's variables in local memory.
  const uint32_t frameBytes;
  const Variant variant;
  /// Of the kernel's entry. They cover no access of another function.
  const PointerParameters& pointers;
  /// Loops look out for the launch's time limit.
  const bool watchesTime;
  const unsigned lanes;
  const analysis::LaneLayout layout;
  const analysis::ControlFlow flow;
  const analysis::Liveness liveness;
  const analysis::Divergence divergence;
  const analysis::LikelyStrides strides;
  const BlockSlopes slopes;
  /// Those that the scheduler would need.
  const Stops scheduledStops;
  const std::optional<Lockstep> lockstep;
  /// Those that the code has: the same, unless it is in lockstep.
  const Stops stops;
  const FrameLayout frame;
  /// There are few enough instructions and lanes to spend compile time on each.
  const bool isSmall;
  /// The code runs with the processor set to flush subnormals.
  const bool flushesInHardware;
  /// By register.
  const std::vector<bool> holdsRawNan;
  const std::vector<bool> isRead;
};

}  // namespace ocelot::cpu
