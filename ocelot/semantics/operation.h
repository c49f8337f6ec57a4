#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "ocelot/ir/instruction.h"

namespace ocelot::semantics {

constexpr unsigned kWarpSize = 32;

/// Bit n stands for lane n.
using LaneMask = uint32_t;
constexpr LaneMask kAllLanes = ~LaneMask{0};

/// An operand is an array of 32 lanes of 4, 8 or 16 bytes, aligned to 16 bytes at least.
/// A predicate is 0 or 1. Readers of a narrower type ignore the upper bits of the lane; writers
/// extend to the whole lane, by sign for the `.s` types.
inline unsigned laneBytes(ir::Type type) { return std::max(4U, ir::bytesOf(type)); }

/// One array for each of `Instruction::operands`, in order, immediates and sinks included. The
/// caller has applied `!` to predicates. A result may share its array with a source.
using Operands = void* const*;

/// What an instruction computes, for a whole warp.
struct Operation {
  /// Writes the lanes in `mask` and no others. The other lanes of a source may hold anything.
  /// For a collective, `mask` is the lanes that have met; they may name different member masks.
  void (*function)(Operands operands, LaneMask mask, uint64_t detail) = nullptr;
  /// Modifiers that `function` reads as it runs.
  uint64_t detail = 0;

  void operator()(Operands operands, LaneMask mask) const { function(operands, mask, detail); }
};

/// The operation of an instruction that needs nothing but its operands: every pure one except
/// those on addresses and special registers, and the collectives that touch no memory.
std::optional<Operation> findOperation(const ir::Instruction& instruction);

/// The index of the operand that names a collective's lanes; none if all lanes take part.
std::optional<unsigned> memberMaskOperand(const ir::Instruction& instruction);

}  // namespace ocelot::semantics
