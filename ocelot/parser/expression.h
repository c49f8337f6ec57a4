#pragma once

#include <cstdint>
#include <string_view>

#include "ocelot/ir/type.h"
#include "ocelot/parser/lexer.h"

namespace ocelot::parser {

struct Constant {
  uint64_t bits = 0;
  /// `S64`, `U64` or `F64`; `F32` only for a `0f` literal.
  ir::Type type = ir::Type::S64;
};

/// Whether a constant expression can begin with `token`.
bool startsConstant(const Token& token);

/// Evaluates a constant expression.
Constant parseConstant(Lexer& lexer);

/// The displacement, such as `+8` or `-4`, after a name; 0 if there is none.
int64_t parseDisplacement(Lexer& lexer);

/// Reads one integer literal of at most `limit`. `what` names it for the error.
uint64_t parseNumber(Lexer& lexer, std::string_view what, uint64_t limit = UINT32_MAX);

/// Like `parseNumber`, but for a whole expression.
uint64_t parseCount(Lexer& lexer, std::string_view what, uint64_t limit = UINT32_MAX);

}  // namespace ocelot::parser
