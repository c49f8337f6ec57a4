#pragma once

#include <cstdint>
#include <optional>

#include "ocelot/analysis/loops.h"
#include "ocelot/analysis/manager.h"

namespace ocelot::transforms {

/// A loop with a branch that runs once in each turn, and stays in the loop until a counter that
/// steps by a constant has reached a bound. It may have other exits too.
struct CountedLoop {
  /// The block that ends in the branch, and where that leads.
  ir::BlockId test = 0;
  ir::BlockId stay = 0;
  ir::BlockId leave = 0;

  /// The branch compares what `counter` held at the start of the turn, plus `offset`.
  ir::RegisterId counter = 0;
  int64_t offset = 0;
  int64_t step = 0;
  /// A constant, or a register that the loop does not write.
  ir::Operand bound;
  unsigned bits = 32;
  bool isSigned = false;
  /// Whether the loop goes on until the two are equal, and not until one has passed the other.
  bool needsEquality = false;
  /// Whether it also goes on when they are equal.
  bool includesBound = false;

  /// How often the branch runs, unless another exit is taken first.
  std::optional<uint64_t> turns;
};

/// For a loop with no other inside it. Null if it is not counted, or has several back edges.
std::optional<CountedLoop> findCount(const ir::Function& function, analysis::Manager& analyses,
                                     analysis::LoopId loop);

}  // namespace ocelot::transforms
