#pragma once

#include <cstdint>
#include <vector>

#include "ocelot/devices/cpu/plan/lockstep.h"
#include "ocelot/devices/cpu/plan/stops.h"

namespace ocelot::cpu {

/// Where a register's value is kept.
struct Storage {
  enum class Kind : uint8_t {
    /// It never leaves the basic block that writes it.
    Temporary,
    /// It crosses blocks but no stop, and is LLVM's to place.
    Variable,
    /// It crosses a stop. Every write goes to the frame, so stopping saves nothing.
    Frame,
    /// It follows from the thread's position and the parameters, and is computed where it is read.
    Recomputed,
    /// A variable that crosses barriers in lockstep, where one value serves the whole block.
    Common,
  };

  Kind kind = Kind::Temporary;
  /// In the frame: the value, or the offset of an indexed one; and its index. For a common
  /// value, the place among those.
  uint32_t offset = 0;
  uint32_t indexOffset = 0;
  /// The one instruction that writes a recomputed register.
  const ir::Instruction* definition = nullptr;
};

/// A part of a frame that holds a value.
struct Home {
  enum class Kind : uint8_t {
    /// One value for all lanes.
    Scalar,
    /// One value for each lane.
    Vector,
    /// A varying predicate, as a mask.
    Bits,
  };

  Kind kind = Kind::Scalar;
  uint8_t bytes = 0;
  uint32_t offset = 0;
};

/// The storage of each register, and what a frame holds after its header.
struct FrameLayout {
  FrameLayout(const ir::Function& function, const analysis::Liveness& liveness,
              const analysis::Divergence& divergence, const Stops& stops,
              const std::optional<Lockstep>& lockstep, unsigned lanes);

  /// By register.
  std::vector<Storage> storage;
  /// By point: the values that are live there.
  std::vector<std::vector<Home>> homes;
  /// The masks of the lanes that wait, in the order of the stop's frontier.
  uint32_t waitingOffset = 0;
  /// For each of `Lockstep::streams`, its address in the turn before.
  uint32_t streamsOffset = 0;
  uint32_t mailboxOffset = 0;
  uint32_t bytes = 0;
  /// Each common value takes 64 bits.
  uint32_t commonCount = 0;
};

}  // namespace ocelot::cpu
