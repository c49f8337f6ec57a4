#pragma once

#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::tools::ptx {

/// Removes every function and variable that these functions do not refer to, directly or not.
/// A function that calls through a pointer refers to all whose address is taken.
void prune(ir::Module& module, const std::vector<uint32_t>& functions);

}  // namespace ocelot::tools::ptx
