#pragma once

#include "ocelot/transforms/catalogue.h"
#include "ocelot/transforms/pass.h"

namespace ocelot::transforms {

/// Whether a function has a body, and Ocelot knows what each of its instructions reads and writes.
/// Passes leave other functions as they are: a GPU may be able to run them.
bool isUnderstood(const ir::Function& function);

/// Runs a pass on each function that `isUnderstood`.
ModulePass onEachFunction(Pass pass);

}  // namespace ocelot::transforms
