#include "ocelot/transforms/link.h"

#include "tests/unit/parser/support.h"

namespace ocelot::test {
namespace {

using testing::HasSubstr;
using testing::Not;

ir::Module linkTexts(const std::vector<std::string>& texts) {
  std::vector<ir::Module> modules;
  for (const std::string& text : texts) {
    modules.push_back(parseChecked(kHeader + text, std::to_string(modules.size() + 1) + ".ptx"));
  }
  ir::Module linked = transforms::link(std::move(modules));
  verify(linked);
  parseChecked(print(linked));
  return linked;
}

TEST(Link, ResolvesDeclarationsAndLeavesTheRest) {
  const ir::Module module = linkTexts({
      ".extern .func missing(); .extern .func f(); .extern .global .u32 x[];"
      ".visible .global .u64 p = x; .visible .entry k() { call f; call missing; }",
      ".global .u32 y; .visible .global .u32 x[2] = {1, 2}; .visible .func f() { trap; }",
  });
  ASSERT_EQ(module.functions.size(), 3U);
  EXPECT_FALSE(module.functions[0].isDefined());
  const ir::Instruction& call = module.functions[2].blocks[0].instructions[0];
  EXPECT_TRUE(module.functions[call.at(1).front().id].isDefined());
  EXPECT_EQ(module.variables[module.variables[1].relocations[0].target.id].count, 2U);
}

TEST(Link, KeepsWhatEachTargetMeansInEitherOrder) {
  const auto moduleFor = [](const std::string& target, const std::string& name) {
    return parseChecked(".version 8.0\n.target " + target + "\n.address_size 64\n.visible .func " +
                        name + "() { .reg .f32 " + name + "1; mul.f32 " + name + "1, 2.0, 3.0; }");
  };
  for (const bool reversed : {false, true}) {
    std::vector<ir::Module> modules = {moduleFor("sm_90, debug", "f"), moduleFor("sm_90a", "g")};
    if (reversed) std::swap(modules[0], modules[1]);
    const std::string text = print(transforms::link(std::move(modules)));
    EXPECT_THAT(text, HasSubstr(".target sm_90a\n"));
    EXPECT_THAT(text, testing::ContainsRegex("mul.rn.f32[ \t]+f1"));
    EXPECT_THAT(text, testing::ContainsRegex("mul.f32[ \t]+g1"));
  }
}

TEST(Link, PicksTheStrongestDefinition) {
  const std::string text = print(linkTexts({
      ".weak .func f() { trap; } .weak .global .u32 w = 1; .common .global .align 16 .u32 c[2];",
      ".visible .func f() { exit; } .weak .global .u32 w = 2; .common .global .u32 c[4];",
      ".weak .func f() { trap; }",
  }));
  EXPECT_THAT(text, Not(HasSubstr("trap")));
  EXPECT_THAT(text, HasSubstr("w = 1;"));
  EXPECT_THAT(text, HasSubstr(".align 16 .u32 c[4];"));
}

TEST(Link, KeepsInternalSymbolsApartAndFindable) {
  const ir::Module module = linkTexts({
      ".global .u32 x = 1; .global .u64 p = x; .extern .shared .b8 dynamic[];",
      ".visible .global .u32 x = 2; .extern .shared .u32 dynamic[];",
  });
  const ir::Variable& internal = module.variables[module.variables[1].relocations[0].target.id];
  EXPECT_EQ(internal.initializer[0], 1);
  EXPECT_NE(internal.name, "x");
  EXPECT_EQ(transforms::originalName(internal.name), "x");
  EXPECT_EQ(module.variables[3].name, "x");
}

TEST(Link, KeepsSourcePositions) {
  const ir::Module module = linkTexts({".file 1 \"a.cu\" .entry a() { .loc 1 5 1 ret; }",
                                       ".file 1 \"b.cu\" .entry b() { .loc 1 9 1 ret; }"});
  EXPECT_EQ(describePosition(module, module.functions[1].blocks[0].instructions[0]),
            "b.cu:9 (PTX line 2)");
}

TEST(Link, RefusesConflicts) {
  const std::pair<std::vector<std::string>, const char*> cases[] = {
      {{".visible .func f() {}", ".visible .func f() {}"},
       "'f' is defined twice, in 1.ptx and 2.ptx"},
      {{".visible .global .u32 x;", ".visible .global .u32 x;"}, "defined twice"},
      {{".extern .global .u64 x;", ".visible .global .u32 x;"}, "declared differently"},
      {{".extern .const .u32 x;", ".visible .global .u32 x;"}, "declared differently"},
      {{".extern .func f(.param .b32 a);", ".visible .func f() {}"}, "declared differently"},
      {{".extern .func x();", ".visible .global .u32 x;"}, "both a variable and a function"},
      {{"", ".address_size 32"}, "address size"},
      {{}, "nothing to link"},
  };
  for (const auto& entry : cases)
    EXPECT_THAT([&] { linkTexts(entry.first); }, failsWith(entry.second));
}

}  // namespace
}  // namespace ocelot::test
