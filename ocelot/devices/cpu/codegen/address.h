#pragma once

#include "ocelot/devices/cpu/codegen/place.h"
#include "ocelot/devices/cpu/codegen/step.h"

namespace ocelot::cpu {

/// False for a load, store or atomic that is left to the host.
bool canLocate(const ir::Instruction& instruction);

/// Checks the address of such an instruction, and defines its results by `access`. That is emitted
/// for each form that the place can take. For local memory it is that of each lane's first word.
void defineAt(Step& step, llvm::function_ref<Values(const Place&)> access);

}  // namespace ocelot::cpu
