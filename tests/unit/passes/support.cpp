#include "tests/unit/passes/support.h"

#include <fmt/core.h>

#include <sstream>

#include "ocelot/ir/printer.h"
#include "ocelot/ir/walk.h"
#include "ocelot/parser/parser.h"

namespace ocelot::test {
namespace {

constexpr uint32_t kMultiplier = 747796405;
constexpr unsigned kSteps = 40;

}  // namespace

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

RandomControlFlow::RandomControlFlow(std::mt19937& random, unsigned blocks) {
  const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
  for (unsigned block = 0; block < blocks; ++block) {
    blocks_.push_back({End(below(unsigned(End::kCount))), {below(blocks), below(blocks)}});
  }
}

std::string RandomControlFlow::body() const {
  // By `End`. p1 holds for a thread's first 39 blocks, and p0 if the value is negative too.
  constexpr std::array kEnds = {
      "",
      "@p1 bra L{1}; bra END;",
      "@p0 bra L{1};",
      "@!p0 bra E{0}; bra L{1}; E{0}:",
      "shr.u32 r2, r0, 31; T{0}: .branchtargets L{1}, L{2}; @p1 brx.idx r2, T{0};",
  };
  std::string text = "mov.u32 r0, %tid.x; mov.u32 r1, 0;\n";
  for (unsigned id = 0; id < blocks_.size(); ++id) {
    const auto& [end, targets] = blocks_[id];
    text += fmt::format(
        "L{0}: mad.lo.u32 r0, r0, {1}, {0}; add.u32 r1, r1, 1; setp.lt.u32 p1, r1, {2};\n"
        "setp.lt.and.s32 p0, r0, 0, p1;\n",
        id, kMultiplier, kSteps);
    text += fmt::format(fmt::runtime(kEnds[unsigned(end)]), id, targets[0], targets[1]) + "\n";
  }
  return text +
         "END: ld.param.u64 d0, [out]; mov.u32 r1, %tid.x; mad.wide.u32 d0, r1, 4, d0;\n"
         "st.global.u32 [d0], r0; ret;";
}

uint32_t RandomControlFlow::resultOf(uint32_t thread) const {
  uint32_t value = thread;
  for (unsigned id = 0, steps = 1; id < blocks_.size(); ++steps) {
    value = value * kMultiplier + id;
    const unsigned sign = value >> 31;
    const auto& [end, targets] = blocks_[id++];
    if (steps >= kSteps) {
      if (end == End::Jump) break;
    } else if (end == End::Switch) {
      id = targets[sign];
    } else if (end == End::Jump || (end != End::FallThrough && sign != 0)) {
      id = targets[0];
    }
  }
  return value;
}

}  // namespace ocelot::test
