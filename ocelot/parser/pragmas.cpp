#include "ocelot/parser/pragmas.h"

#include <algorithm>

#include "ocelot/ir/walk.h"

namespace ocelot::parser {

std::vector<std::string> parsePragmas(Lexer& lexer) {
  std::vector<std::string> pragmas;
  do {
    pragmas.emplace_back(lexer.expectString());
  } while (lexer.accept(","));
  lexer.expect(";");
  return pragmas;
}

void forbidUnrolling(ir::Function& function) {
  // Not only the targets of backward branches: a loop may be entered at its end.
  std::vector<bool> isTarget(function.blocks.size());
  ir::forEachOperand(function, [&](const ir::Operand& operand) {
    if (operand.kind == ir::Operand::Kind::Label) isTarget[operand.id] = true;
  });
  for (size_t i = 0; i < isTarget.size(); ++i) {
    std::vector<std::string>& pragmas = function.blocks[i].pragmas;
    if (isTarget[i] && std::ranges::count(pragmas, ir::kNoUnroll) == 0)
      pragmas.emplace_back(ir::kNoUnroll);
  }
}

void applyPragmas(std::vector<std::string> pragmas, ir::Function& function) {
  if (std::erase(pragmas, ir::kNoUnroll) != 0) forbidUnrolling(function);
  std::erase_if(pragmas, concernsOneInstruction);
  std::ranges::move(pragmas, std::back_inserter(function.blocks.front().pragmas));
}

bool concernsOneInstruction(std::string_view pragma) {
  return pragma.starts_with("used_bytes_mask");
}

}  // namespace ocelot::parser
