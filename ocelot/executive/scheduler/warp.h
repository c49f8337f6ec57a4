#pragma once

#include <memory>
#include <vector>

#include "ocelot/executive/scheduler/strand.h"

namespace ocelot::executive {

/// A group while the scheduler attends to it: its strands, and where they meet again.
struct Warp {
  /// The lanes of the strands that are in `state`.
  LaneMask lanesIn(Strand::State state) const;

  /// Leaves only its active lanes in `strand`, so that the others can run while it waits.
  void isolate(Strand& strand);

  /// Executes the collectives whose members have all arrived, and makes those lanes ready.
  void meet();

  /// Makes strands ready, and joins those that are at the same place.
  void release(const std::vector<Strand*>& released);

  Group* group = nullptr;
  LaneMask alive = 0;
  /// The lanes that have arrived in the cluster barrier's current phase.
  LaneMask arrivedInCluster = 0;
  std::vector<std::unique_ptr<Strand>> strands;
};

}  // namespace ocelot::executive
