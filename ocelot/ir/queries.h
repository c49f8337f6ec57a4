#pragma once

#include <algorithm>

#include "ocelot/ir/instruction.h"

/// Questions about an instruction that its effects do not answer.
namespace ocelot::ir {

inline bool readsClock(const Instruction& instruction) {
  return std::ranges::any_of(instruction.operands, [](const Operand& operand) {
    return operand.kind == Operand::Kind::Special && isClock(operand.special());
  });
}

/// Whether other threads may watch for a load or store.
inline bool isOrderedAccess(const Instruction& access) {
  return access.has("volatile") || access.has("relaxed") || access.has("acquire") ||
         access.has("release");
}

}  // namespace ocelot::ir
