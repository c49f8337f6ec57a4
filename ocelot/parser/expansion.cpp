#include "ocelot/parser/expansion.h"

#include "ocelot/parser/limits.h"

namespace ocelot::parser {

Expansion::Expansion(const Lexer& lexer, uint64_t textBytes)
    : lexer_(lexer), allowance_(limits::kExpansionBytes + limits::kExpansionPerByte * textBytes) {}

void Expansion::charge(const Token& token, uint64_t bytes) {
  if (bytes > allowance_ - used_) {
    lexer_.failLimit(token, "too many bytes to fill in or copy for a text of this size",
                     allowance_);
  }
  used_ += bytes;
}

uint64_t footprintOf(const ir::Variable& variable) {
  return sizeof variable + variable.name.size();
}

uint64_t footprintOf(const ir::Prototype& prototype) {
  uint64_t bytes = sizeof prototype;
  for (const ir::Variable& result : prototype.results) bytes += footprintOf(result);
  for (const ir::Variable& parameter : prototype.parameters) bytes += footprintOf(parameter);
  return bytes;
}

uint64_t footprintOf(const ir::Function& function) {
  uint64_t bytes = sizeof function;
  for (const ir::Register& reg : function.registers) bytes += sizeof reg + reg.name.size();
  for (const ir::Variable& variable : function.variables) bytes += footprintOf(variable);
  for (const ir::Prototype& prototype : function.prototypes) bytes += footprintOf(prototype);
  for (const ir::BasicBlock& block : function.blocks) {
    bytes += sizeof block + block.label.size();
    for (const std::string& pragma : block.pragmas) bytes += sizeof(std::string) + pragma.size();
    for (const ir::Instruction& instruction : block.instructions) {
      bytes += sizeof instruction + instruction.operands.size() * sizeof(ir::Operand);
    }
  }
  return bytes;
}

}  // namespace ocelot::parser
