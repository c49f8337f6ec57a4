#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ocelot/ir/module.h"
#include "ocelot/parser/lexer.h"

/// The IR has pragmas on blocks alone, so those of a wider scope are handed down to them.
namespace ocelot::parser {

/// Reads what follows `.pragma`, with the semicolon.
std::vector<std::string> parsePragmas(Lexer& lexer);

/// Whether it is about the next instruction, and would be wrong anywhere else in the block.
bool concernsOneInstruction(std::string_view pragma);

/// Gives `nounroll` to each block that may head a loop.
void forbidUnrolling(ir::Function& function);

/// For the pragmas between a function's signature and its body.
void applyPragmas(std::vector<std::string> pragmas, ir::Function& function);

}  // namespace ocelot::parser
