#pragma once

#include "ocelot/executive/external_functions.h"
#include "ocelot/executive/service.h"

namespace ocelot::executive {

/// Calls `function` for each lane in turn, in place of `callee`, which the PTX only declares.
/// Throws `Fault` if the two disagree on a type, or if the function throws.
void callExternal(const Invocation& invocation, const ir::Function& callee,
                  const ExternalFunction& function);

}  // namespace ocelot::executive
