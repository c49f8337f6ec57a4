#pragma once

#include <cstdint>
#include <span>

#include "ocelot/ir/instruction.h"

namespace ocelot::transforms {

/// Computes a pure instruction for one thread. `values` has the bits of each operand, with `!`
/// applied to predicates, and the results are written there. Returns false, for instance for an
/// `.approx` form, unless every device gives those results.
///
/// Passes are handed one, so that they share the devices' own definition of each result.
using Evaluator = bool (*)(const ir::Instruction& instruction, std::span<uint64_t> values);

}  // namespace ocelot::transforms
