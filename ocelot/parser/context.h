#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "ocelot/ir/annotations.h"
#include "ocelot/ir/module.h"
#include "ocelot/parser/debug_info.h"
#include "ocelot/parser/expansion.h"
#include "ocelot/parser/lexer.h"
#include "ocelot/parser/scopes.h"

namespace ocelot::parser {

/// What the parts of the parser share while they read one module.
struct Context {
  Context(std::string_view text, std::string_view name)
      : lexer(text, name), expansion(lexer, text.size()) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  Lexer lexer;
  Expansion expansion;
  ir::Module module;
  /// Null if they are not wanted.
  ir::Annotations* annotations = nullptr;
  Scopes scopes{lexer};
  DebugInfo debugInfo{lexer, module};
  /// That of each of the module's functions, made once for all calls.
  std::vector<ir::Prototype> prototypes;
  /// Saves taking the lock of `ir::mnemonic` for each instruction.
  NameMap<const ir::Mnemonic*> mnemonics;
  /// The module's variables that were declared inside functions.
  std::vector<uint32_t> hoisted;
  /// The names that `name<N>` stands for, which are not in the text.
  std::deque<std::string> madeNames;
};

}  // namespace ocelot::parser
