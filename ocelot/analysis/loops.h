#pragma once

#include <vector>

#include "ocelot/analysis/control_flow.h"

namespace ocelot::analysis {

/// An index into `Loops::loops`.
using LoopId = uint32_t;
constexpr LoopId kNoLoop = ~LoopId{0};

/// A strongly connected set of reachable blocks. Its inner loops are the cycles that remain
/// without its header.
struct Loop {
  /// The lowest-numbered block at which control can enter.
  ir::BlockId header = 0;
  /// Sorted, and with those of inner loops.
  std::vector<ir::BlockId> blocks;
  LoopId parent = kNoLoop;
  /// The loops inside this one are those after it and before `end`.
  LoopId end = 0;
  /// 1 for an outermost loop.
  uint32_t depth = 1;
  /// Whether control can enter at a block other than the header.
  bool irreducible = false;
};

/// The nesting forest of a function's cycles.
struct Loops {
  explicit Loops(const ControlFlow& flow);

  bool contains(LoopId loop, ir::BlockId block) const {
    return innermost[block] >= loop && innermost[block] < loops[loop].end;
  }
  bool isHeader(ir::BlockId block) const {
    return innermost[block] != kNoLoop && loops[innermost[block]].header == block;
  }
  /// Whether an edge leads from inside a loop to its header.
  bool isBackEdge(ir::BlockId from, ir::BlockId to) const {
    return isHeader(to) && contains(innermost[to], from);
  }

  std::vector<Loop> loops;
  /// By block; `kNoLoop` outside every loop.
  std::vector<LoopId> innermost;
};

}  // namespace ocelot::analysis
