#pragma once

#include <vector>

#include "ocelot/analysis/manager.h"

namespace ocelot::analysis {

/// How many registers are in use at once, for the instructions in the order given. ptxas schedules
/// and recomputes values, so its count differs.
struct RegisterPressure {
  RegisterPressure(const ir::Function& function, Manager& analyses);

  /// The two need not be reached at the same instruction.
  struct Peak {
    /// 32-bit registers: a narrower value takes one, and a 64-bit value two.
    uint32_t words = 0;
    uint32_t predicates = 0;

    bool operator==(const Peak&) const = default;
  };

  /// By block. A result needs a register even if nothing reads it.
  std::vector<Peak> blocks;
  Peak overall;
};

}  // namespace ocelot::analysis
