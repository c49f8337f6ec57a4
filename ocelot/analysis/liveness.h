#pragma once

#include <vector>

#include "hydrazine/bit_set.h"
#include "ocelot/analysis/control_flow.h"

namespace ocelot::analysis {

/// The registers whose value a thread may still read. A guarded write does not end a life.
struct Liveness {
  Liveness(const ir::Function& function, const ControlFlow& flow);

  /// Turns the set that is live after `instruction` into the set that is live before it.
  static void stepBack(const ir::Instruction& instruction, hydrazine::BitSet& live);

  /// By block.
  std::vector<hydrazine::BitSet> liveIn;
  std::vector<hydrazine::BitSet> liveOut;
};

}  // namespace ocelot::analysis
