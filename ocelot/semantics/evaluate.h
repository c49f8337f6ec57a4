#pragma once

#include <cstdint>
#include <span>

#include "ocelot/ir/instruction.h"

namespace ocelot::semantics {

/// The `transforms::Evaluator` that runs the instruction's operation. It declines where a GPU may
/// answer otherwise: approximations, integer division by zero, and results that are NaN.
bool evaluateConstants(const ir::Instruction& instruction, std::span<uint64_t> values);

}  // namespace ocelot::semantics
