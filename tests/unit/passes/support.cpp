#include "tests/unit/passes/support.h"

#include <fmt/core.h>

#include <sstream>

#include "ocelot/ir/printer.h"
#include "ocelot/ir/walk.h"
#include "ocelot/parser/parser.h"

namespace ocelot::test {

ir::Module parseKernel(const std::string& body, const std::string& declarations) {
  return parser::parse(
      ".version 8.3\n.target sm_90\n.address_size 64\n" + declarations +
      "\n.entry k(.param .u64 out) {\n"
      ".reg .pred p<8>; .reg .b16 h<8>; .reg .b32 r<8>; .reg .b64 d<8>; .reg .f32 f<8>;\n" +
      body + "\n}\n");
}

std::string listing(const ir::Module& module, ir::Function function) {
  unsigned registers = 0;
  unsigned variables = 0;
  const auto renameRegister = [&](ir::RegisterId id) {
    std::string& name = function.registers[id].name;
    if (name.starts_with("%t.")) name = fmt::format("t{}", registers++);
  };
  ir::forEachOperand(function, [&](const ir::Operand& operand) {
    if (operand.isRegister()) renameRegister(operand.id);
    if (operand.kind != ir::Operand::Kind::Variable) return;
    std::string& name = function.variables[operand.id].name;
    if (name.starts_with("__ocelot")) name = fmt::format("v{}", variables++);
  });
  for (size_t i = 0; i < function.blocks.size(); ++i) {
    function.blocks[i].label = fmt::format("B{}", i);
  }
  std::string text;
  for (const ir::BasicBlock& block : function.blocks) {
    if (&block != function.blocks.data()) text += block.label + ": ";
    for (const ir::Instruction& instruction : block.instructions) {
      text += ir::print(module, function, instruction) + " ";
    }
  }
  return squeezed(text);
}

std::string squeezed(const std::string& text) {
  std::istringstream words(text);
  std::string result;
  for (std::string word; words >> word;) result += (result.empty() ? "" : " ") + word;
  return result;
}

std::string randomControlFlow(std::mt19937& random, unsigned blocks) {
  const auto any = [&] { return random() % blocks; };
  std::string text = "mov.u32 r0, %tid.x; mov.u32 r1, 0;\n";
  for (unsigned block = 0; block < blocks; ++block) {
    text += fmt::format(
        "L{0}: mad.lo.u32 r0, r0, 747796405, {0}; add.u32 r1, r1, 1; setp.lt.u32 p1, r1, 40;\n"
        "setp.lt.and.s32 p0, r0, 0, p1;\n",
        block);
    // Only the way to the next block is open to a thread that has had its 40.
    switch (random() % 6) {
      case 0:
        break;
      case 1:
        text += fmt::format("@p1 bra L{}; bra END;\n", any());
        break;
      case 2:
        text += fmt::format("@!p0 bra E{0}; bra L{1}; E{0}:\n", block, any());
        break;
      case 3:
        text +=
            fmt::format("shr.u32 r2, r0, 31; T{}: .branchtargets L{}, L{}; @p1 brx.idx r2, T{};\n",
                        block, any(), any(), block);
        break;
      default:
        text += fmt::format("@p0 bra L{};\n", any());
    }
  }
  return text +
         "END: ld.param.u64 d0, [out]; mov.u32 r1, %tid.x; mad.wide.u32 d0, r1, 4, d0;\n"
         "st.global.u32 [d0], r0; ret;";
}

}  // namespace ocelot::test
