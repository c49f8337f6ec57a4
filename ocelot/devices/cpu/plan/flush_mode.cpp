#include "ocelot/devices/cpu/plan/flush_mode.h"

#include <algorithm>

namespace ocelot::cpu {
namespace {

using ir::Opcode;

bool flushes(const ir::Instruction& instruction) {
  const auto isSingleOrInteger = [](ir::Type type) {
    return type == ir::Type::F32 || !ir::isFloat(type);
  };
  // The code for the other roundings looks at errors, which can be subnormal.
  const bool isDirected = instruction.has("rz") || instruction.has("rm") || instruction.has("rp");
  return instruction.has("ftz") && !isDirected &&
         std::ranges::all_of(instruction.mnemonic->types, isSingleOrInteger);
}

bool meetsNoSubnormal(const ir::Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::Ld:
    case Opcode::Ldu:
    case Opcode::St:
    case Opcode::Mov:
    case Opcode::Selp:
    case Opcode::Copysign:
      return true;
    case Opcode::Cvt:
      return !ir::isFloat(instruction.type(1)) &&
             (instruction.type() == ir::Type::F32 || !ir::isFloat(instruction.type()));
    case Opcode::Atom:
    case Opcode::Red:
      return !ir::isFloat(instruction.type()) ||
             (instruction.type() == ir::Type::F32 &&
              instruction.mnemonic->space() == ir::Space::Global);
    case Opcode::Tex:
      return false;
    default:
      return std::ranges::none_of(instruction.mnemonic->types, ir::isFloat);
  }
}

}  // namespace

bool canFlushInHardware(const ir::Function& function) {
  bool gains = false;
  for (const ir::BasicBlock& block : function.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (!flushes(instruction) && !meetsNoSubnormal(instruction)) return false;
      gains |= flushes(instruction);
    }
  }
  return gains;
}

}  // namespace ocelot::cpu
