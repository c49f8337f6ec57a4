#pragma once

#include <cstdint>
#include <vector>

#include "ocelot/parser/context.h"

namespace ocelot::parser {

/// Reads operands as they are written, for `ir::Binder` to check. It keeps its buffers between
/// instructions.
class OperandParser {
 public:
  OperandParser(Context& context, const ir::Function& function)
      : context_(context), lexer_(context.lexer), function_(function) {}

  void clear();
  /// Reads the operands of an ordinary instruction, up to its semicolon.
  void parseAll();
  /// Reads one comma-separated operand, such as `{a, b}|p` or `[t, {x, y}]`.
  void parseOperand(uint8_t position);
  /// Reads a call's results or arguments, with the parentheses.
  void parseCallList(uint8_t position);
  void add(const ir::Operand& operand, const Token& token);

  std::vector<ir::Operand>& operands() { return operands_; }
  /// Where an operand begins.
  const Token& tokenOf(size_t index) const { return tokens_[index]; }

 private:
  // `marks` has the position and flags that the surroundings give to an operand.
  void parseGroup(ir::Operand marks);
  void parseScalar(ir::Operand marks);
  void parseName(ir::Operand marks);
  void addRegister(ir::Operand marks, const Token& token, Symbol symbol, std::string_view suffix);
  void addMemorySymbol(ir::Operand marks, const Token& token);
  void addSpecial(ir::Operand marks, const Token& token);

  Context& context_;
  Lexer& lexer_;
  const ir::Function& function_;
  std::vector<ir::Operand> operands_;
  std::vector<Token> tokens_;
};

}  // namespace ocelot::parser
