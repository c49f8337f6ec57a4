#pragma once

#include <cstdint>
#include <vector>

#include "ocelot/parser/context.h"

namespace ocelot::parser {

/// Reads `.visible`, `.extern`, `.weak` or `.common`, if one is there.
ir::Linkage parseLinkage(Lexer& lexer);

/// Whether the next token is a state space, and so begins a declaration.
bool atDeclaration(const Lexer& lexer);

/// Fails if `name` has a meaning of its own, and so cannot be that of a module's symbol.
void checkModuleName(const Lexer& lexer, const Token& name);

/// The names that `prefix` stands for: itself, or those numbered by a `<N>` that follows.
std::vector<Token> parseNameRange(Context& context, const Token& prefix);

/// Reads a declaration with its semicolon. `function` is null at module scope.
void parseDeclaration(Context& context, ir::Linkage linkage, ir::Function* function);

/// Reads a function's results or parameters, with the parentheses, and declares them.
std::vector<ir::Operand> parseParameters(Context& context, ir::Function& function);

/// Reads what follows `.callprototype`, up to the semicolon.
ir::Prototype parsePrototype(Lexer& lexer);

}  // namespace ocelot::parser
