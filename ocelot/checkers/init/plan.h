#pragma once

#include <vector>

#include "ocelot/checkers/model/step.h"

namespace ocelot::checkers {

/// How undefined bits pass through the instructions of a function.
struct InitPlan {
  enum class Rule : uint8_t {
    /// Any undefined bit in a source makes all of the results undefined.
    Mix,
    /// The results are always taken to be defined.
    Forget,
    Copy,
    /// It moves the bits of its `data` operands about, as the others say.
    Rearrange,
    /// Each bit of the result is a function, given by `table`, of that bit of the sources.
    Bitwise,
    /// A bit reaches only those above it.
    Carry,
    Product,
    Compare,
    Select,
    Shuffle,
    Ballot,
    /// A collective whose results depend on all its members.
    Pool,
  };

  struct Entry {
    Rule rule = Rule::Mix;
    /// As for `lop3`.
    uint8_t table = 0;
    /// Bit n stands for the operands at position n.
    uint8_t data = 0;
    /// For `Rearrange` and `Shuffle`.
    semantics::Operation operation;
  };

  InitPlan(const ir::Function& code, const std::vector<Step>& steps);

  /// By instruction.
  std::vector<Entry> entries;
  /// The registers that some path reads before it writes them.
  std::vector<ir::RegisterId> unset;
};

}  // namespace ocelot::checkers
