#include <algorithm>

#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

/// The registers that an instruction with an effect, or the caller, depends on. Cycles of
/// instructions that only feed each other are not among them.
std::vector<bool> neededRegisters(const ir::Function& function) {
  std::vector<bool> needed(function.registers.size());
  std::vector<std::vector<const ir::Instruction*>> pureWriters(needed.size());
  std::vector<const ir::Instruction*> pending;
  for (const ir::BasicBlock& block : function.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (!instruction.mnemonic->isPure()) {
        pending.push_back(&instruction);
        continue;
      }
      for (const ir::Operand& operand : instruction.operands) {
        if (operand.isRegister() && operand.written) {
          pureWriters[operand.id].push_back(&instruction);
        }
      }
    }
  }

  const auto need = [&](ir::RegisterId id) {
    if (!needed[id]) pending.insert(pending.end(), pureWriters[id].begin(), pureWriters[id].end());
    needed[id] = true;
  };
  for (const ir::Operand& result : function.results) {
    if (result.isRegister()) need(result.id);
  }
  while (!pending.empty()) {
    const ir::Instruction& instruction = *pending.back();
    pending.pop_back();
    if (instruction.guard) need(instruction.guard->predicate);
    for (const ir::Operand& operand : instruction.operands) {
      if (operand.isRegister() && !operand.written) need(operand.id);
    }
  }
  return needed;
}

}  // namespace

Preserved eliminateDeadCode(Unit& unit) {
  const std::vector<bool> needed = neededRegisters(unit.function);
  const auto isDead = [&](const ir::Instruction& instruction) {
    return instruction.mnemonic->isPure() &&
           std::ranges::none_of(instruction.operands, [&](const ir::Operand& operand) {
             return operand.isRegister() && operand.written && needed[operand.id];
           });
  };
  size_t removed = 0;
  for (ir::BasicBlock& block : unit.function.blocks) {
    removed += std::erase_if(block.instructions, isDead);
  }
  return removed == 0 ? Preserved::Everything : Preserved::ControlFlow;
}

}  // namespace ocelot::transforms
