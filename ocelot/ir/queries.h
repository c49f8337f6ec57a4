#pragma once

#include <algorithm>

#include "ocelot/ir/module.h"

/// Questions about an instruction that its effects do not answer, and about its operands.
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

inline bool writes(const Instruction& instruction, RegisterId id) {
  return std::ranges::any_of(instruction.operands, [&](const Operand& operand) {
    return operand.isRegister() && operand.written && operand.id == id;
  });
}

/// Floating-point arithmetic without a rounding modifier, which ptxas is free to fuse.
inline bool isContractible(const Instruction& arithmetic) {
  return isFloat(arithmetic.type()) && !arithmetic.has("rn") && !arithmetic.has("rz") &&
         !arithmetic.has("rm") && !arithmetic.has("rp");
}

/// Built with `-G`.
inline bool isDebugBuild(const Module& module) {
  return std::ranges::count(module.targets, "debug") != 0;
}

/// These are the only `.param` variables that all threads share and none can change.
inline bool namesKernelParameter(const Function& function, const Operand& operand) {
  return function.isKernel && operand.kind == Operand::Kind::Variable &&
         std::ranges::count(function.parameters, operand.id, &Operand::id) != 0;
}

}  // namespace ocelot::ir
