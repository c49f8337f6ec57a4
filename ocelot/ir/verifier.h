#pragma once

#include "ocelot/ir/module.h"

namespace ocelot::ir {

/// Checks IR that a pass or a user has made or changed; what the parser returns is already sound.
/// Every id must be in range, blocks must be as `BasicBlock` says, and operands must be what the
/// instruction table makes of them. Throws `hydrazine::Error`, naming the function and instruction.
/// Not for bound functions, which are no longer PTX.
void verify(const Module& module, const Function& function);
void verify(const Module& module);

}  // namespace ocelot::ir
