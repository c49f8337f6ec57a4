#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "ocelot/executive/launch.h"
#include "ocelot/semantics/operation.h"
#include "ocelot/trace/symbols.h"

namespace ocelot::executive {

using semantics::kWarpSize;
using semantics::LaneMask;
using semantics::Operands;

/// A running thread block, as its instructions see it. Compiled code reads these fields.
struct Block {
  const Launch* launch = nullptr;
  /// `launch->parameters`, with `kAllocationSlack` readable bytes after it.
  const std::byte* parameters = nullptr;
  /// Shared address 0. There are `kSharedSlack` spare bytes on both sides.
  std::byte* shared = nullptr;
  /// The first shared address out of bounds.
  uint32_t sharedBytes = 0;
  /// The first local address out of bounds.
  uint32_t localBytes = 0;
  Dim3 index;
  /// For a routine that `takesRuns`: how many blocks it runs, from `index` on along x.
  uint32_t run = 1;
  Dim3 shape;
  Dim3 grid;
  uint32_t clusterRank = 0;
  /// The blocks of the cluster by rank, this one included. They all run on one host thread.
  std::span<Block* const> cluster;
};

/// The threads that run in lanes side by side: a warp, or on the `cpu` device a part of one when
/// the kernel cannot tell. Lane n is thread `firstThread + n` of the block.
struct Group {
  Block* block = nullptr;
  /// See `localOffset`.
  std::byte* local = nullptr;
  uint32_t firstThread = 0;
  /// `%tid` of lane 0.
  Dim3 tid;
  /// The lanes that hold a thread.
  LaneMask lanes = 0;
  /// For each lane, the first free local address. Set only if `Kernel::usesStack`.
  uint32_t stackTop[kWarpSize] = {};
  /// While a routine runs for observers, the calls that have led to it.
  std::span<const trace::CallSite> callers;
};

}  // namespace ocelot::executive
