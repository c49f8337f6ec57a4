#include "ocelot/analysis/memory_accesses.h"

namespace ocelot::analysis {
namespace {

bool usesAddresses(const ir::Instruction& instruction) {
  const ir::Opcode opcode = instruction.opcode();
  return instruction.does(ir::ReadsMemory | ir::WritesMemory) &&
         (opcode < ir::Opcode::Tex || opcode > ir::Opcode::Suq);
}

/// The access at the instruction's `nth` address.
MemoryAccess accessAt(const ir::Instruction& instruction, unsigned nth) {
  using enum ir::Opcode;
  const ir::Opcode opcode = instruction.opcode();
  const ir::Mnemonic& mnemonic = *instruction.mnemonic;
  MemoryAccess access{.space = mnemonic.space(nth),
                      .reads = instruction.does(ir::ReadsMemory),
                      .writes = instruction.does(ir::WritesMemory)};
  // A copy's second address is its source. A further one, or a store's second, is an `mbarrier`.
  if (opcode == Cp && nth == 1) access.writes = false;
  const bool isPlain =
      opcode == Ld || opcode == Ldu || opcode == St || opcode == Atom || opcode == Red;
  if (isPlain && nth == 0) access.bytes = ir::bytesOf(mnemonic.type()) * mnemonic.vectorSize;
  return access;
}

}  // namespace

MemoryAccesses::MemoryAccesses(const ir::Function& function) {
  for (ir::BlockId block = 0; block < function.blocks.size(); ++block) {
    const std::vector<ir::Instruction>& code = function.blocks[block].instructions;
    for (uint32_t index = 0; index < code.size(); ++index) {
      if (!usesAddresses(code[index])) continue;
      for (uint32_t operand = 0, nth = 0; operand < code[index].operands.size(); ++operand) {
        if (!code[index].operands[operand].address) continue;
        MemoryAccess& access = all.emplace_back(accessAt(code[index], nth++));
        access.block = block;
        access.index = index;
        access.operand = operand;
      }
    }
  }
}

}  // namespace ocelot::analysis
