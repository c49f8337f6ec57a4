#pragma once

#include <cstdint>
#include <string_view>

#include "ocelot/ir/instruction.h"

namespace ocelot::generators {

/// One of the classes that docs/tracing.md lists, such as "float32" or "shared-memory".
std::string_view classOf(const ir::Instruction& instruction);

/// The floating-point operations for each executing thread. Those of a matrix product are shared
/// among a warp's 32.
uint64_t flopsOf(const ir::Instruction& instruction);

}  // namespace ocelot::generators
