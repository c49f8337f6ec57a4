#pragma once

#include <string_view>

#include "ocelot/ir/module.h"
#include "ocelot/parser/debug_info.h"
#include "ocelot/parser/lexer.h"
#include "ocelot/parser/scopes.h"

namespace ocelot::parser {

/// What the parts of the parser share while they read one module.
struct Context {
  Context(std::string_view text, std::string_view name) : lexer(text, name) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  Lexer lexer;
  ir::Module module;
  Scopes scopes{lexer};
  DebugInfo debugInfo{lexer, module};
  /// Saves taking the lock of `ir::mnemonic` for each instruction.
  NameMap<const ir::Mnemonic*> mnemonics;
  /// The module's variables that were declared inside functions.
  std::vector<uint32_t> hoisted;
};

}  // namespace ocelot::parser
