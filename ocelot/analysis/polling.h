#pragma once

#include <vector>

#include "ocelot/analysis/control_flow.h"

namespace ocelot::analysis {

/// The loops in which a thread may be waiting for another: those with a branch that depends on a
/// volatile, atomic, relaxed or acquiring read, a clock, an `mbarrier` or a call made in the loop.
/// Loads that bypass the cache count too, and so do all loads beside a fence or a `nanosleep`.
struct Polling {
  Polling(const ir::Function& function, const ControlFlow& flow);

  /// By block: whether it is the header of such a loop, as `Loops` chooses it.
  std::vector<bool> isPollingHeader;
};

}  // namespace ocelot::analysis
