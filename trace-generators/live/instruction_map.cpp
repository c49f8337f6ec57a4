#include "trace-generators/live/instruction_map.h"

#include <algorithm>
#include <map>

namespace ocelot::generators {
namespace {

using ir::Opcode;
using Kind = WrittenInstruction::Kind;

/// For two instructions of one line.
bool standsFor(const ir::Instruction& running, const ir::Instruction& written) {
  const bool isFused = running.opcode() == Opcode::Fma &&
                       (written.opcode() == Opcode::Add || written.opcode() == Opcode::Sub);
  if (running.opcode() != written.opcode() && !isFused) return false;
  if (written.opcode() == Opcode::Bra) {
    return running.guard.has_value() == written.guard.has_value() &&
           (!written.guard || running.guard->predicate == written.guard->predicate);
  }
  // The operands of a call have moved to memory.
  if (written.operands.empty() || written.opcode() == Opcode::Call) return true;
  const ir::Operand& first = written.operands.front();
  return !first.isRegister() ||
         (running.operands.front().isRegister() && running.operands.front().id == first.id);
}

Kind accessKindOf(const ir::Instruction& written) {
  const Opcode opcode = written.opcode();
  const ir::Space space = written.mnemonic->space();
  const bool isPlainAccess = opcode >= Opcode::Ld && opcode <= Opcode::Red && !written.has("async");
  if (!isPlainAccess) return Kind::PiecewiseAccess;
  if (space == ir::Space::Param) return Kind::Plain;
  const bool isNamed = space == ir::Space::Global || space == ir::Space::Shared ||
                       space == ir::Space::Local || space == ir::Space::Const;
  return isNamed ? Kind::DirectAccess : Kind::Access;
}

Kind kindOf(const ir::Instruction& running, const ir::Instruction& written) {
  switch (written.opcode()) {
    case Opcode::Bra:
      return written.guard && written.guard->negated != running.guard->negated
                 ? Kind::InvertedBranch
                 : Kind::Plain;
    case Opcode::Brx:
      return Kind::IndexedBranch;
    case Opcode::Call:
      return Kind::Plain;
    default:
      return written.does(ir::ReadsMemory | ir::WritesMemory) ? accessKindOf(written) : Kind::Plain;
  }
}

void describeAccess(WrittenInstruction& written, const ir::Function& function,
                    const ir::Instruction& running) {
  using trace::AccessKind;
  written.operand =
      *std::ranges::find_if(running.operands, [](const ir::Operand& each) { return each.address; });
  written.space = running.mnemonic->space();
  written.bytes = running.mnemonic->vectorSize * ir::bytesOf(running.type());
  written.access = running.opcode() == Opcode::St     ? AccessKind::Write
                   : running.opcode() >= Opcode::Atom ? AccessKind::Atomic
                                                      : AccessKind::Read;
  if (written.operand.isRegister() && ir::bytesOf(function.registers[written.operand.id].type) !=
                                          ir::bytesOf(written.operand.type)) {
    written.kind = Kind::Access;
  }
}

}  // namespace

std::vector<WrittenInstruction> mapInstructions(const trace::KernelCode& code,
                                                const ir::Function& running) {
  // The pcs that nothing stands for yet, by their line of the PTX.
  std::multimap<uint32_t, uint32_t> unmatched;
  for (const trace::KernelCode::Function& function : code.functions) {
    if (function.ir->name != running.name) continue;
    for (uint32_t pc = function.begin; pc < function.end; ++pc) {
      unmatched.emplace(code.instructions[pc].ir->line, pc);
    }
  }
  std::vector<WrittenInstruction> map;
  for (const ir::BasicBlock& block : running.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      const auto [first, end] = unmatched.equal_range(instruction.line);
      const auto match = std::find_if(first, end, [&](const auto& candidate) {
        return standsFor(instruction, *code.instructions[candidate.second].ir);
      });
      WrittenInstruction& written = map.emplace_back();
      if (match == end) continue;
      written = {match->second, kindOf(instruction, *code.instructions[match->second].ir)};
      if (written.kind == Kind::DirectAccess) describeAccess(written, running, instruction);
      if (written.kind == Kind::IndexedBranch) written.operand = instruction.operands.front();
      unmatched.erase(match);
    }
  }
  return map;
}

}  // namespace ocelot::generators
