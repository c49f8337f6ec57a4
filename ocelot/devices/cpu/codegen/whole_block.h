#pragma once

#include "ocelot/devices/cpu/codegen/group_code.h"

namespace ocelot::cpu {

/// For a kernel in lockstep: emits one `Region` that runs a block from its start to its end.
llvm::Function* emitWholeBlock(Builder& b, const Plan& plan, GroupCode& code, llvm::Module& module);

}  // namespace ocelot::cpu
