#pragma once

#include "ocelot/devices/cpu/codegen/emitter.h"

namespace ocelot::cpu {

/// Whether an operand is a special register that only the host can read.
bool isHostSpecial(const Emitter& e, const ir::Operand& operand);

/// Any other special register.
Lanes readSpecial(Emitter& e, const ir::Operand& operand);

}  // namespace ocelot::cpu
