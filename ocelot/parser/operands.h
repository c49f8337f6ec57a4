#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ocelot/parser/context.h"
#include "ocelot/parser/indexing.h"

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
  /// Set if one operand is an array with a register for an index. It stands for the first element.
  const std::optional<RegisterIndex>& registerIndex() const { return registerIndex_; }
  /// Where an operand begins.
  const Token& tokenOf(size_t index) const { return tokens_[index]; }

 private:
  // `marks` has the position and flags that the surroundings give to an operand.
  void parseGroup(ir::Operand marks);
  void parseScalar(ir::Operand marks);
  void parsePaired(uint8_t position);
  void parseName(ir::Operand marks);
  void addRegister(ir::Operand marks, const Token& token, Symbol symbol, std::string_view suffix);
  void addMemorySymbol(ir::Operand marks, const Token& token);
  int64_t parseIndex(const ir::Variable& array);
  void addSpecial(ir::Operand marks, const Token& token, std::string_view name,
                  std::string_view suffix);

  Context& context_;
  Lexer& lexer_;
  const ir::Function& function_;
  std::vector<ir::Operand> operands_;
  std::vector<Token> tokens_;
  std::optional<RegisterIndex> registerIndex_;
};

}  // namespace ocelot::parser
