#pragma once

#include <cstdint>
#include <vector>

#include "ocelot/ir/binder.h"
#include "ocelot/parser/context.h"
#include "ocelot/parser/operands.h"

namespace ocelot::parser {

/// Reads and checks the instructions of one function. The `id` of a label operand is a number
/// from `Scopes::useLabel`.
class InstructionParser {
 public:
  InstructionParser(Context& context, ir::Function& function)
      : context_(context),
        lexer_(context.lexer),
        function_(function),
        operands_(context, function),
        binder_(function) {}

  /// Reads what follows `@`.
  ir::Guard parseGuard();

  /// Reads from after `opcode` through the semicolon, and appends to `code`. `instruction` has the
  /// guard and the location. A few instructions become several: see `emitVectorMove`.
  void parse(const Token& opcode, ir::Instruction instruction, std::vector<ir::Instruction>& code);

  /// Reads what follows `.branchtargets`, and declares the list as `name`.
  void parseBranchTargets(const Token& name);

 private:
  const ir::Mnemonic& lookUp(std::string_view text);
  void parseBranchTable();
  void parseCall();
  uint32_t parseCallPrototype();
  void bindCallList(uint8_t position, const std::vector<ir::Variable>& formals,
                    const Token& callee);
  void checkAddressSpaces(const ir::Instruction& instruction) const;
  void bind(ir::Instruction& instruction);
  void emit(ir::Instruction&& instruction, std::vector<ir::Instruction>& code);
  void emitIndexed(ir::Instruction instruction, std::vector<ir::Instruction>& code);
  void emitVectorMove(const ir::Instruction& move, unsigned count,
                      std::vector<ir::Instruction>& code);
  void emitInTwoSteps(ir::Instruction instruction, std::vector<ir::Instruction>& code);

  Context& context_;
  Lexer& lexer_;
  ir::Function& function_;
  OperandParser operands_;
  ir::Binder binder_;
  std::vector<std::vector<uint32_t>> branchTables_;
};

}  // namespace ocelot::parser
