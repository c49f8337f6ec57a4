#include "ocelot/devices/cpu/plan/needs_warps.h"

#include <algorithm>

#include "ocelot/executive/routine.h"
#include "ocelot/executive/service.h"

namespace ocelot::cpu {
namespace {

bool needsWarps(const executive::Kernel& kernel, const ir::Instruction& instruction) {
  if (instruction.does(ir::Synchronises)) return !executive::isPlainBarrier(instruction);
  if (instruction.opcode() == ir::Opcode::Call) {
    return executive::callsDeviceFunction(kernel, instruction);
  }
  return instruction.does(ir::SeesWarp | ir::Collective) ||
         std::ranges::any_of(instruction.operands, namesWarp);
}

}  // namespace

bool namesWarp(const ir::Operand& operand) {
  if (operand.kind != ir::Operand::Kind::Special) return false;
  const ir::Special special = operand.special();
  return special == ir::Special::LaneId || special == ir::Special::WarpId ||
         (special >= ir::Special::LaneMaskEq && special <= ir::Special::LaneMaskGt);
}

const ir::Instruction* findNeedOfWarps(const executive::Kernel& kernel, const ir::Function& entry) {
  for (const ir::BasicBlock& block : entry.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (needsWarps(kernel, instruction)) return &instruction;
    }
  }
  return nullptr;
}

}  // namespace ocelot::cpu
