#pragma once

#include <cstdint>

#include "ocelot/ir/module.h"
#include "ocelot/parser/lexer.h"

namespace ocelot::parser {

/// Keeps a module's memory in proportion to its text. A few words can ask for much: the zeros
/// between two initial values, or a copy of a function, a prototype, a list of labels or a name.
class Expansion {
 public:
  Expansion(const Lexer& lexer, uint64_t textBytes);

  /// Fails at `token` if the module has used up its allowance.
  void charge(const Token& token, uint64_t bytes);

 private:
  const Lexer& lexer_;
  uint64_t allowance_;
  uint64_t used_ = 0;
};

/// Roughly the memory that a copy takes.
uint64_t footprintOf(const ir::Variable& variable);
uint64_t footprintOf(const ir::Prototype& prototype);
uint64_t footprintOf(const ir::Function& function);

}  // namespace ocelot::parser
