// Text as other systems save it, text at and beyond the limits, and rare spellings.

#include <boost/algorithm/string/replace.hpp>

#include "ocelot/parser/annotated.h"
#include "ocelot/parser/limits.h"
#include "tests/unit/parser/support.h"

namespace ocelot::test {
namespace {

namespace limits = parser::limits;
using boost::replace_all_copy;
using testing::HasSubstr;

const std::string kClean = R"(// A comment
.version 9.0
.target sm_90
.address_size 64
.file 1 "a.cu"
/* Another,
   of two lines */
.visible .entry k(.param .u64 out) // And a third
{
  .reg .b64 %rd;
  .loc 1 7 1
  ld.param.u64 %rd, [out];
  st.u64 [%rd], %rd; // The last
}
// The end
)";

std::vector<std::pair<const char*, std::string>> variantsOf(const std::string& text) {
  return {
      {"CRLF", replace_all_copy(text, "\n", "\r\n")},
      {"CR", replace_all_copy(text, "\n", "\r")},
      {"byte-order mark", "\xEF\xBB\xBF" + text},
      {"tabs", replace_all_copy(text, " ", "\t")},
      {"blanks at the ends", replace_all_copy(text, "\n", " \t\f\n")},
      {"UTF-8", replace_all_copy(replace_all_copy(text, "// ", "// Größe→"), "/* ", "/* 大小")},
      {"Latin-1", replace_all_copy(text, "// ", "// \xE9\x85\xA0\xFF")},
      {"no final newline", text.substr(0, text.size() - 1)},
      {"padding", text + std::string(3, '\0')},
  };
}

TEST(SavedText, GivesTheSameModule) {
  const std::string expected = print(parser::parse(kClean));
  for (const auto& [name, text] : variantsOf(kClean)) {
    const ir::Module module = parser::parse(text);
    EXPECT_EQ(print(module), expected) << name;
    EXPECT_EQ(module.functions[0].blocks[0].instructions[1].line, 13U) << name;
  }
}

TEST(SavedText, GivesTheSameError) {
  for (const auto& variant : variantsOf(replace_all_copy(kClean, "[out]", "[in]"))) {
    EXPECT_THAT([&] { parser::parse(variant.second); },
                failsWith("<ptx>:12:22: undeclared name 'in'\n    ld.param.u64 %rd, [in];"))
        << variant.first;
  }
}

TEST(SavedText, ThatCannotBeReadSaysWhy) {
  EXPECT_THAT([] { parser::parse("\xFF\xFE."); }, failsWith("UTF-16; save it as UTF-8"));
  EXPECT_THAT(
      [] {
        parser::parse(
            ".version\xC2\xA0"
            "9.0");
      },
      failsWith("PTX is ASCII"));
}

/// Each `#` stands for the number of the copy.
std::string repeated(const std::string& text, uint64_t count) {
  std::string result;
  const size_t mark = text.find('#');
  for (uint64_t i = 0; i < count; ++i) {
    result +=
        mark == std::string::npos ? text : std::string(text).replace(mark, 1, std::to_string(i));
  }
  return result;
}

std::string kernel(const std::string& body) { return ".entry k() { " + body + " }"; }

TEST(Limits, AreReachedButNotPassed) {
  using std::to_string;
  const std::pair<uint64_t, std::string (*)(uint64_t)> cases[] = {
      {limits::kScopeDepth, [](uint64_t n) { return kernel(repeated("{", n) + repeated("}", n)); }},
      {limits::kExpressionDepth,
       [](uint64_t n) {
         return ".const .u8 a = " + repeated("(", n) + "1" + repeated(")", n) + ";";
       }},
      {limits::kExpressionDepth,
       [](uint64_t n) { return ".const .u8 a = " + repeated("0 ? 1 : ", n) + "2;"; }},
      {limits::kRegisterRange,
       [](uint64_t n) { return kernel(".reg .b32 r<" + to_string(n) + ">;"); }},
      {limits::kNameRange, [](uint64_t n) { return ".global .b8 a<" + to_string(n) + ">;"; }},
      {limits::kParameters,
       [](uint64_t n) {
         return ".func f(" + repeated(".param .b8 p#, ", n - 1) + ".param .b8 q);";
       }},
      {limits::kOperands,
       [](uint64_t n) { return kernel("wgmma.mma_async " + repeated("1, ", n - 1) + "1;"); }},
      {limits::kDimensions, [](uint64_t n) { return ".global .b8 a" + repeated("[1]", n) + ";"; }},
      {limits::kVariableBytes, [](uint64_t n) { return ".global .b8 a[" + to_string(n) + "];"; }},
  };
  for (const auto& entry : cases) {
    const uint64_t limit = entry.first;
    EXPECT_NO_THROW(parser::parse(kHeader + entry.second(limit))) << limit;
    EXPECT_THAT([&] { parser::parse(kHeader + entry.second(limit + 1)); },
                failsWith(" " + to_string(limit) + "\n"));
  }
}

TEST(Limits, HoldForRegisters) {
  const std::string text =
      kernel(".reg .v8 .b8 " + repeated("r#, ", limits::kRegisters / 8) + "r;");
  EXPECT_THAT([&] { parser::parse(kHeader + text); }, failsWith("too many registers"));
}

TEST(Limits, KeepMemoryInProportionToTheText) {
  const std::string name(100000, 'n');
  const std::string callee = ".func f(.param .b8 " + name + ") {}";
  const std::string texts[] = {
      repeated(".global .b8 a#[2][30000000] = {{1}, {2}};", 3),
      callee + repeated(".func a#(.param .b8 x);", 1000) + repeated(".alias a#, f;", 1000),
      callee + kernel(repeated("t#: .calltargets f;", 1000)),
      kernel(".reg .b32 r; t: .branchtargets L<4096>;" + repeated("brx.idx r, t;", 1000)),
      kernel(repeated(".loc 1 # 1, function_name s, inlined_at 2 1 1 ", 1000)) +
          ".section .debug_str { s: .b8 " + repeated("9,", 200000) + "0 }",
      ".global .b8 " + name + "<4096>;",
  };
  for (const std::string& text : texts) {
    EXPECT_THAT([&] { parser::parse(kHeader + text); },
                failsWith("too many bytes to fill in or copy"));
  }
}

TEST(Limits, CutLongChainsOfInlining) {
  const std::string location = ".loc 1 1 1, function_name s, inlined_at 1 1 1 ";
  const auto depthAfter = [&](uint64_t count) {
    const auto module = parseChecked(kHeader + kernel(repeated(location, count) + "ret;"));
    uint64_t depth = 0;
    uint32_t id = module.functions[0].blocks[0].instructions[0].location;
    while ((id = module.locations[id - 1].inlinedAt) != 0) ++depth;
    return depth;
  };
  EXPECT_EQ(depthAfter(limits::kInliningDepth), limits::kInliningDepth);
  EXPECT_EQ(depthAfter(limits::kInliningDepth + 1), 1U);
}

const std::string kDeclarations =
    ".global .u32 g[8]; .shared .u16 s[8]; .func f(.param .b32 x); .entry k(.param .u8 list[4]) { "
    ".reg .pred p; .reg .s16 h; .reg .b32 r; .reg .f32 x; .reg .b64 d; .reg .v2 .b32 v;\n";

/// The printed text in one line, with `t` for the registers that the parser made.
std::string printedBody(const std::string& body) {
  const std::string text = print(parseChecked(kHeader + kDeclarations + body + "}"));
  return replace_all_copy(replace_all_copy(text, "\n  ", " "), "%t$", "t");
}

// ptxas makes the same machine code of the first two as of what they become.
TEST(RareSpellings, IndexAnArrayByARegister) {
  const std::pair<const char*, const char*> cases[] = {
      {"ld.global.u32 r, g[r];",
       "mul.lo.u32 t7, r, 4; cvt.u64.u32 t8, t7; mov.u64 t9, g; add.u64 t10, t9, t8; "
       "ld.global.u32 r, [t10];"},
      {"ld.global.u32 r, g[r+-2];", "add.u32 t7, r, 0xFFFFFFFE; mul.lo.u32 t8, t7, 4;"},
      {"@p st.u16 s[d], h;",
       "mul.lo.u64 t7, d, 2; cvta.shared.u64 t8, s; add.u64 t9, t8, t7; @p st.u16 [t9], h;"},
      {"mov.u32 r, s[h];", "cvt.u32.s16 t7, h; mul.lo.u32 t8, t7, 2;"},
      {"mov.u32 r, s[d];", "add.u64 t9, t8, t7; cvt.u32.u64 t10, t9; mov.u32 r, t10;"},
      {"ld.param.u8 r, list[d];", "mov.u64 t8, list; add.u64 t9, t8, t7; ld.param.u8 r, [t9];"},
      {"cvta.global.u64 d, g[d];", "add.u64 t9, t8, t7; cvta.global.u64 d, t9;"},
  };
  for (const auto& [text, lowered] : cases) EXPECT_THAT(printedBody(text), HasSubstr(lowered));
}

TEST(RareSpellings, AreRead) {
  const std::pair<const char*, const char*> cases[] = {
      {"cvta.global.u64 d, g[2];", "cvta.global.u64 d, g+8;"},
      {"mov.u32 v .y, %tid .z;", "mov.u32 v$1, %tid.z;"},
      {".local .u32 a<2>; st.local.u32 [a1], r;", "a0; .local .u32 a1; st.local.u32 [a1], r;"},
      {"t: .branchtargets L<2>, M; L0: L1: M: brx.idx r, t;", ".branchtargets L0, L1, M;"},
      {"bra L; .extern .func e(.reg .b32 r); L: call e, (r);", "bra L;\nL: call e, (r);"},
  };
  for (const auto& [text, printed] : cases) EXPECT_THAT(printedBody(text), HasSubstr(printed));
}

TEST(RareSpellings, HaveTheirOwnErrors) {
  const std::pair<const char*, const char*> cases[] = {
      {"ld.global.u32 r, g[x];", "not an integer register"},
      {"ld.global.u32 r, g[v];", "not an integer register"},
      {"ld.shared.u32 r, g[r];", "'g' is in .global memory"},
      {"atom.global.add.u32 r, g[r], 1;", "an index must be a constant here"},
      {".param .b8 a[4]; ld.param.u8 r, a[r];", "an index must be a constant here"},
      {"t: .branchtargets L<2>; L0:", "<ptx>:3: undefined label 'L1'"},
      {".func e() {}", "a declaration in a function"},
      {".func f(.param .f32 x);", "earlier declaration"},
      {".shared .u32 %clock;", "is reserved"},
      {"wgmma.mma_async g[1]|p;", "'|' must stand between results"},
  };
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { printedBody(entry.first); }, failsWith(entry.second));
  }
}

TEST(Printing, KeepsNamesApart) {
  EXPECT_THAT(printedBody("{ .reg .b32 %clock; mov.b32 %clock, 1; } mov.b32 r, %clock;"),
              HasSubstr("mov.b32 %clock$1, 1; mov.b32 r, %clock;"));
  EXPECT_THAT(printedBody(".reg .b32 $targets0; t: .branchtargets L; L: brx.idx $targets0, t;"),
              HasSubstr("brx.idx $targets0$1, $targets0;"));
}

TEST(Printing, KeepsWhatDecidesTheMachineCode) {
  const std::string loop = "{ .reg .pred p; L: @p bra L; }";
  const std::string pragma = ".pragma \"nounroll\";";
  const auto printed = [](const std::string& text) { return print(parseChecked(text)); };
  EXPECT_THAT(printed(kHeader + ".entry k() " + pragma + loop), HasSubstr("L:\n  " + pragma));
  EXPECT_THAT(printed(kHeader + ".entry k() " + loop + pragma), HasSubstr("L:\n  " + pragma));
  EXPECT_THAT(printed(kHeader + kernel(pragma + loop)), HasSubstr(pragma + "\nL:\n  @p"));
  EXPECT_THAT(printed(".version 9.0 .target sm_80, debug .target sm_90 .target sm_75"),
              HasSubstr(".target sm_90, debug\n"));
}

TEST(Printing, KeepsHintsAndDwarfOnlyForUnchangedCode) {
  const std::string text = R"(.version 9.0 .target sm_80, debug
    .entry k() {
      .reg .b64 d; .reg .pred p;
      L: .loc 2 1 1 mov.b64 d, 0; .pragma "used_bytes_mask 15"; ld.u64 d, [d]; @p bra L; ret; END:
    }
    .file 1 "one.cu" .file 2 "two.h"
    .section .debug_info { .b8 1,2 here: .b64 END .b32 .debug_loc+4 })";
  ir::Annotations annotations;
  const ir::Module module = parser::parse(text, "<ptx>", annotations);
  const auto hasHint = HasSubstr("0;\n  .pragma \"used_bytes_mask 15\";\n  ld.u64");
  const auto hasDwarf = HasSubstr("{\n.b8 1, 2\nhere:\n.b64 END\n.b32 .debug_loc + 4\n}");
  EXPECT_THAT(print(module, annotations),
              AllOf(hasHint, hasDwarf, HasSubstr(".file 2 \"two.h\""), HasSubstr("END:\n}")));
  EXPECT_THAT(print(module), AllOf(Not(hasHint), HasSubstr(".section .debug_info\n{\n}")));
}

TEST(Printing, DeclaresACycleOfVariablesAhead) {
  EXPECT_THAT(print(parseChecked(kHeader + ".extern .global .u64 a; .visible .global .u64 b = a;" +
                                 ".visible .global .u64 a = b;")),
              HasSubstr(".extern .global .u64 b;\n.visible .global .u64 a = b;\n"));
}

}  // namespace
}  // namespace ocelot::test
