#include <cfenv>
#include <random>

#include "ocelot/parser/errors.h"
#include "tests/unit/parser/support.h"

namespace ocelot::test {
namespace {

using ir::Operand;
using ir::Type;
using testing::ElementsAre;
using testing::HasSubstr;
using Kind = Operand::Kind;

/// A module in which `body` starts at line 3.
std::string kernelWith(const std::string& body) {
  return kHeader +
         ".global .u32 g[8]; .shared .u32 s; .func (.reg .b32 y) f(.reg .b32 x); .entry k() { "
         ".reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<20>; .reg .f32 %f<4>; .reg .b64 "
         "%d<4>;\n" +
         body + "\n}";
}

std::vector<std::string> linesOf(const ir::Module& module) {
  std::vector<std::string> lines;
  for (const ir::BasicBlock& block : module.functions.back().blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      lines.push_back(print(module, module.functions.back(), instruction));
    }
  }
  return lines;
}

ir::Instruction parseOne(const std::string& text) {
  return parseChecked(kernelWith(text)).functions.back().blocks[0].instructions[0];
}

/// Each operand as position, type and flags: "0:u32=" is a result, "1:u64[" an address.
std::string describeOperands(const std::string& text) {
  std::string result;
  for (const Operand& operand : parseOne(text).operands) {
    if (!result.empty()) result += ' ';
    result += std::to_string(operand.position) + ':' + std::string(nameOf(operand.type));
    const std::pair<bool, char> flags[] = {{operand.written, '='}, {operand.address, '['},
                                           {operand.listed, '{'},  {operand.paired, '|'},
                                           {operand.negated, '!'}, {operand.implicit, '~'}};
    for (const auto& [set, mark] : flags) result.append(set ? 1 : 0, mark);
  }
  return result;
}

TEST(Operands, FollowTheConventionsOfTheIr) {
  const std::pair<const char*, const char*> cases[] = {
      {"ld.v2.f32 {%f0, %f1}, [%d0+8];", "0:f32={ 0:f32={ 1:u64["},
      {"ld.shared.u8 { %r0 }, [ %r1 + 0 ];", "0:u8= 1:u32["},
      {"mad.wide.s16 %r0, %h0, 3, %r1;", "0:s32= 1:s16 2:s16 3:s32"},
      {"mov.b64 {%r0, _}, %d0;", "0:b32={ 0:b32={ 1:b64"},
      {"setp.lt.and.f32 %p0|%p1, %f0, %f1, !%p2;", "0:pred= 0:pred=| 1:f32 2:f32 3:pred!"},
      {"addc.cc.u32 %r0, %r1, 1;", "0:u32= 1:u32 2:u32 3:pred~ 4:pred=~"},
      {"shl.b64 %d0, %d1, 3;", "0:b64= 1:b64 2:u32"},
      {"tex.2d.v2.f16x2.f32 {%r0, %r1}, [%d0, {%f0, %f1}];",
       "0:f16x2={ 0:f16x2={ 1:u64[ 1:f32[{ 1:f32[{"},
      {"bar.red.or.pred %p0, 1, !%p1;", "0:pred= 1:u32 2:pred!"},
      {"call (%r0), f, (7);", "0:b32={ 1:u64 2:b32{"},
      {"t: .branchtargets A, A; brx.idx %r0, t; A:", "0:u32 1: 1:"},
  };
  for (const auto& [text, operands] : cases) EXPECT_EQ(describeOperands(text), operands) << text;
}

TEST(Operands, ConstantsTakeTheOperandsType) {
  const std::pair<const char*, uint64_t> cases[] = {
      {"mov.u16 %h0, -1;", 0xFFFF},
      {"mov.s64 %d0, -9223372036854775808;", uint64_t{1} << 63},
      {"mov.u64 %d0, 0xFFFFFFFFFFFFFFFFU;", UINT64_MAX},
      {"mov.u32 %r0, 017 + 0b101;", 20},
      {"mov.u32 %r0, 0xE+1;", 15},
      {"mov.u32 %r0, WARP_SZ * 2 - (1 << 2) % 3;", 63},
      {"mov.u32 %r0, -1 < 0 ? -8 >> 1 : 5;", 0xFFFFFFFC},
      {"mov.u32 %r0, (.u64)-1 < 0 || !1;", 0},
      {"mov.u32 %r0, -7 / 2 & ~0xF0 ^ 1 | 2;", 0xFFFFFF0E},
      {"mov.f32 %f0, 0f7F800001;", 0x7F800001},
      {"mov.f32 %f0, -0f3F800000;", 0xBF800000},
      {"mov.f32 %f0, 0.1;", 0x3DCCCCCD},
      {"mov.f32 %f0, 25e-1 * 2.0;", 0x40A00000},
      {"mov.f32 %f0, 0d3FF0000000000000;", 0x3F800000},
      {"mov.f32 %f0, -2;", 0xC0000000},
      {"mov.f64 %d0, 0f3F800000;", 0x3FF0000000000000},
      {"mov.pred %p0, -1;", 1},
      {"mad.lo.s32 %r0, %r1, %r2, -3;", 0xFFFFFFFD},
      {"bfi.b32 %r0, 1, %r1, 8, 4;", 4},
      {"mov.u32 %r0, %tid.w;", 0},
      {"ld.u32 %r0, [%d0+-4];", -uint64_t{4}},
      {"ld.global.u32 %r0, g[3];", 12},
      {"mov.u64 %d0, g[1];", 4},
  };
  for (const auto& [text, bits] : cases) {
    EXPECT_EQ(static_cast<uint64_t>(parseOne(text).operands.back().value), bits) << text;
  }
}

TEST(Parser, FlattensScopes) {
  const auto module = parseChecked(kernelWith(R"(
    { .reg .b32 g; L: mov.b32 g, 1; @%p0 bra L; }
    { .reg .b16 g; @%p0 bra L; bra OUT; L: mov.b16 g, 2; }
    OUT: ld.global.u32 %r0, [g];)"));
  EXPECT_THAT(linesOf(module),
              ElementsAre("mov.b32 g$1, 1;", "@%p0 bra L;", "@%p0 bra L$3;", "bra OUT;",
                          "mov.b16 g$2, 2;", "ld.global.u32 %r0, [g];", "ret;"));
  EXPECT_TRUE(module.functions.back().blocks[0].instructions.empty()) << "the entry is no target";
}

TEST(Parser, MakesOnlyTheRegistersThatAreUsed) {
  const auto module = parseChecked(kernelWith(".reg .b32 x1<10000000>; mov.b32 x19999999, x10;"));
  EXPECT_EQ(module.functions.back().registers.size(), 2U);
}

TEST(Parser, SplitsVectorsAndThreeWayMinima) {
  const auto module = parseChecked(kernelWith(R"(
    .reg .v2 .f32 v;
    ld.v2.f32 v, [%d0];
    @%p0 mov.v2.f32 v, {v.y, v.r};
    min.NaN.f32 v.x, 1.0, 2.0, v.x;)"));
  EXPECT_THAT(linesOf(module),
              ElementsAre("ld.v2.f32 {v$0, v$1}, [%d0];", "@%p0 mov.f32 %t$4, v$1;",
                          "@%p0 mov.f32 %t$5, v$0;", "@%p0 mov.f32 v$0, %t$4;",
                          "@%p0 mov.f32 v$1, %t$5;", "min.NaN.f32 %t$6, 0f3F800000, 0f40000000;",
                          "min.NaN.f32 v$0, %t$6, v$0;", "ret;"));
}

TEST(Parser, KeepsUnsupportedInstructionsPrintable) {
  const std::string line =
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%d0, {%r0, -1}], [s+4];";
  const auto module = parseChecked(kernelWith(line));
  const ir::Instruction& instruction = module.functions.back().blocks[0].instructions[0];
  EXPECT_EQ(instruction.opcode(), ir::Opcode::Unsupported);
  EXPECT_EQ(instruction.line, 3U);
  EXPECT_EQ(linesOf(module)[0], line);
}

TEST(Parser, ReadsInitialisers) {
  const auto module = parseChecked(kHeader + R"(
    .func f();
    .const .s16 table[][3] = {{1}, {-1, 2}};
    .global .v2 .u8 pairs[2] = {{1, 2}, {3}};
    .global .attribute(.managed) .u64 pointers[3] = {generic(table)+2, f, pointers};
    .global .u8 packed[3] = {7, 0xFF00(generic(table)+4), 0xFF00(0x1234)};)");
  const auto& variables = module.variables;
  EXPECT_EQ(variables[0].count, 6U);
  EXPECT_THAT(variables[0].initializer, ElementsAre(1, 0, 0, 0, 0, 0, 255, 255, 2, 0));
  EXPECT_THAT(variables[1].initializer, ElementsAre(1, 2, 3));
  EXPECT_TRUE(variables[2].managed);
  EXPECT_EQ(variables[2].relocations[1].target.kind, Kind::Function);
  EXPECT_EQ(variables[2].relocations[2].offset, 16U);
  EXPECT_THAT(print(module), HasSubstr("pointers[3] = {generic(table)+2, f, pointers};"));
  EXPECT_THAT(print(module), HasSubstr("packed[3] = {7, 0xFF00(generic(table)+4), 18};"));
}

TEST(Parser, HoistsVariablesOutOfFunctions) {
  const auto module = parseChecked(kHeader + R"(
    .entry a() { .shared .u32 x; .local .u32 y; }
    .entry b() { .shared .u32 x; }
    .visible .global .u32 x;)");
  EXPECT_THAT(print(module),
              HasSubstr(".shared .u32 x$1;\n.shared .u32 x$2;\n.visible .global .u32 x;"));
  EXPECT_EQ(module.functions[0].variables.size(), 1U);
}

TEST(Parser, ReadsSignaturesAndTuning) {
  const auto module = parseChecked(kHeader + R"(
    .entry k(.param .u64 .ptr .align 1 a, .param .u64.ptr.global.align 16 b,
             .param .align 8 .b8 c[24]) .maxntid 64, 2 .minnctapersm 4 .explicitcluster {})");
  const ir::Function& kernel = module.functions[0];
  EXPECT_EQ(kernel.variables[0].attributes, ".ptr .align 1");
  EXPECT_EQ(kernel.variables[0].alignment, 8U);
  EXPECT_EQ(kernel.variables[1].attributes, ".ptr .global .align 16");
  EXPECT_EQ(kernel.variables[2].bytes(), 24U);
  EXPECT_THAT(*kernel.tuning.maxThreads, ElementsAre(64, 2, 1));
  EXPECT_EQ(kernel.tuning.minBlocksPerSm, 4U);
  EXPECT_TRUE(kernel.tuning.explicitCluster);
}

TEST(Parser, ReadsEveryKindOfCall) {
  const auto module = parseChecked(kHeader + R"(
    .func (.reg .b32 y) f(.reg .v2 .b32 x) { add.u32 y, x.x, x.y; }
    .func (.reg .b32 y) other(.reg .v2 .b32 x);
    .alias other, f;
    .global .u64 table[1] = {other};
    .entry k() {
      .reg .b32 r; .reg .b64 p;
      call (r), other, (r, 1);
      signature: .callprototype (.reg .b32 _) _ (.reg .v2 .b32 _);
      call (r), p, (r, r), signature;
      list: .calltargets f, other;
      call (r), p, (r, r), list;
      call (_), p, (r, r), table;
    })");
  EXPECT_THAT(linesOf(module),
              ElementsAre("call (r), f, (r, 1);", "call (r), p, (r, r), $prototype0;",
                          "call (r), p, (r, r), $prototype1;", "call (_), p, (r, r), $prototype2;",
                          "ret;"));
  EXPECT_EQ(module.variables[0].relocations[0].target.id, 0U);
}

TEST(Parser, KeepsSourcePositions) {
  const auto module = parseChecked(kernelWith(R"(.loc 7 12 3
    .loc 2 4 1, function_name name+1, inlined_at 7 12 3
    $L__tmp0: trap;)") + R"(
    .file 2 "/usr/include" "helper.h"
    .file 7 "/home/app.cu", 1700000000, 120
    .section .debug_info { .b32 .debug_abbrev .b64 $L__tmp0-4 }
    .section .debug_str { .b8 1, 0 name: .b8 95, 102, 110, 0 })");
  const ir::Instruction& trap = module.functions.back().blocks[0].instructions[0];
  EXPECT_EQ(describePosition(module, trap), "helper.h:4 (PTX line 5)");
  const ir::Location& location = module.locations[trap.location - 1];
  EXPECT_EQ(location.inlinedFunction, "fn");
  EXPECT_EQ(module.files[module.locations[location.inlinedAt - 1].file], "/home/app.cu");
}

TEST(Parser, RoundsConstantsToNearestInAnyRoundingMode) {
  std::fesetround(FE_DOWNWARD);
  const ir::Instruction move = parseOne("mov.f32 %f0, 0.1;");
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(move.operands[1].value, 0x3DCCCCCD);
}

TEST(Parser, ReadsEarlyPtx) {
  const auto module = parseChecked(
      "\xEF\xBB\xBF.version 1.3\r\n.target sm_10\r\n.tex .u32 t;\r\n"
      ".entry k { .param .u64 out; .reg .u16 h; .reg .u32 r; .reg .f32 f<4>;\r\n"
      "mov.u16 h, %tid.x; cvt.u32.u16 r, %ntid.y; mad.f32 f0, f1, f2, f3; div.f32 f0, f0, f1;\r\n"
      "tex.1d.v4.f32.s32 {f0, f1, f2, f3}, [t, {r, r, r, r}]; exit; }\r\n"
      "@@DWARF .byte 0x01, \"\r\n");
  EXPECT_EQ(module.functions[0].parameters.size(), 1U);
  EXPECT_EQ(module.variables[0].type, Type::TexRef);
  EXPECT_EQ(module.functions[0].blocks[0].instructions.back().line, 6U);
}

TEST(Parser, FlushesSubnormalsBeforeSm20) {
  const auto module = parseChecked(
      ".version 1.4 .target sm_10, map_f64_to_f32 .entry k() { .reg .f32 f; add.f32 f, f, f; "
      "mov.f32 f, f; }");
  EXPECT_THAT(linesOf(module), ElementsAre("add.ftz.f32 f, f, f;", "mov.f32 f, f;", "ret;"));
  const std::string widens =
      " .target sm_13 .entry k() { .reg .f32 f; .reg .f64 d; cvt.f64.f32 d, f; }";
  EXPECT_EQ(linesOf(parseChecked(".version 1.4" + widens))[0], "cvt.f64.f32 d, f;");
  EXPECT_EQ(linesOf(parseChecked(".version 2.0" + widens))[0], "cvt.ftz.f64.f32 d, f;");
  EXPECT_THAT(
      [] {
        parser::parse(".version 1.4 .target sm_10, map_f64_to_f32 .entry k() { abs.f64 d, d; }");
      },
      failsWith("map_f64_to_f32"));
}

TEST(Errors, ShowThePlaceAndTheText) {
  EXPECT_THAT([] { parser::parse(kernelWith("\tadd.u32 %r0, %d1, 1;"), "app.ptx"); },
              testing::ThrowsMessage<hydrazine::Error>(
                  "app.ptx:3:15: operand 2 of 'add.u32' must be a .u32 value\n"
                  "   add.u32 %r0, %d1, 1;\n"
                  "                ^"));
}

TEST(Errors, InABodyNameTheirCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"frob.u32 %r0;", "3:1: unknown instruction 'frob.u32'"},
      {"add.u32 %r0, %r1;", "wrong number of operands"},
      {"add.u32 %r0, %r20, 1;", "undeclared name '%r20'"},
      {"add.u32 %r0, %r01, 1;", "undeclared name '%r01'"},
      {"add.u32 1, %r0, 1;", "must be a .u32 register"},
      {"add.u32 %r0, %f0, 1;", "operand 2"},
      {"add.u32 %r0, %tid.x, 1;", "operand 2"},
      {"add.u32 %r0, -%r1, 1;", "operand 2"},
      {"add.u32 %r0, %r1.b0, 1;", "operand 2"},
      {"add.u32 %r0, %r1, 1.5;", "operand 3"},
      {"vadd4.u32.u32.u32 %r0.b01, %r1, %r2, %r3;", "selector"},
      {"lop3.b32 %r0, %r0, %r0, %r0, %r0;", "constant"},
      {"ld.u64 %r0, [%d0];", "operand 1"},
      {"ld.u32 %r0, %d0;", "an address in brackets"},
      {"ld.global.u32 %r0, [s];", "'s' is in .shared memory"},
      {"@%r0 ret;", "not a predicate"},
      {"bra nowhere;", "undefined label 'nowhere'"},
      {"bra inner; { inner: }", "undefined label 'inner'"},
      {"L: L:", "duplicate definition of 'L'"},
      {".reg .b32 a, a;", "duplicate definition of 'a'"},
      {".reg .b32 a<99999999999>;", "a number of registers"},
      {"call (%r0), f;", "wrong number of arguments"},
      {"call (%r0), f, (%d0);", "argument 1 does not match"},
      {"call k;", "cannot be called"},
      {"call %d0, (%r0);", "the prototype of an indirect call"},
      {"mov.u32 %r0, 1 / 0;", "'/' is undefined"},
      {"mov.u64 %d0, 18446744073709551616;", "too large"},
      {"mov.f32 %f0, 0f3F80;", "malformed"},
      {"ret", "expected an operand, found '}'"},
      {"/* open", "unterminated comment"},
      {".pragma \"open", "unterminated string"},
      {"\x01", "unexpected character"},
      {std::string(100000, '{'), "nested too deeply"},
      {"mov.u32 %r0, " + std::string(100000, '('), "nested too deeply"},
  };
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { parser::parse(kernelWith(entry.first)); }, failsWith(entry.second));
  }
}

TEST(Errors, InAModuleNameTheirCause) {
  const std::pair<const char*, const char*> cases[] = {
      {".global .u32 a[2] = {1, 2, 3};", "too many initial values"},
      {".global .u8 a[2][0x7000000000] = {{1}, {2}};", "too many initial bytes"},
      {".global .u64 a[0xFFFFFFFF][0xFFFFFFFF];", "a size from 0"},
      {".global .align 3 .u32 a;", "power of two"},
      {".shared .u32 a = 1;", "cannot have an initial value"},
      {".shared .u32 a; .global .u64 b = a;", "cannot be an initial value"},
      {".global .u32 a; .func a();", "duplicate definition"},
      {".func a() {} .func a() {}", "duplicate definition"},
      {".func a(); .func a(.param .b32 x) {}", "earlier declaration"},
      {".target gfx90a", "unsupported target"},
      {".entry k() {", "found the end of the text"},
      {".section .debug_info {", "found the end of the text"},
  };
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { parser::parse(kHeader + entry.first); }, failsWith(entry.second));
  }
  EXPECT_THROW(parser::parse(""), parser::NotPtxError);
  EXPECT_THROW(parser::parse("plain text"), parser::NotPtxError);
  EXPECT_THROW(parser::parse(".version 99.0 .target sm_90"), parser::VersionError);
}

/// Whatever the damage, the result is an error or a module that is sound.
TEST(Errors, AreAllThatDamagedTextCauses) {
  const std::string text = kernelWith(R"(
    .reg .v2 .b32 v; .local .align 8 .b8 frame[16]; .const .u64 c[][1] = {{generic(g)+4}};
    .loc 1 2 3, function_name n, inlined_at 1 1 1
    { .param .b32 a; st.param.b32 [a+0], (1 << 3) / 2; call (%r0), f, (a); }
    mov.v2.b32 v, {%r1, %tid.x}; max.f32 %f0, %f1, %f2, 0f3F800000;
    t: .branchtargets A, B; A: @!%p1 brx.idx v.x, t; B: shfl.sync.up.b32 %r0|%p0, %r1, 1, 0, -1;
    p: .callprototype _ (.param .b32 _); call %d0, (%r1), p;
    tex.1d.v4.f32.s32 {%f0, %f1, %f2, _}, [%d0, {%r1}];)");
  std::minstd_rand random;
  unsigned accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string damaged = text;
    damaged.replace(random() % text.size(), random() % 6, text, random() % text.size(),
                    random() % 6);
    std::optional<ir::Module> module;
    try {
      module = parser::parse(damaged);
    } catch (const hydrazine::Error&) {
      continue;
    }
    ASSERT_NO_THROW(verify(*module)) << damaged;
    ASSERT_NO_THROW(parser::parse(print(*module))) << damaged;
    ++accepted;
  }
  EXPECT_GT(accepted, 100U);
}

}  // namespace
}  // namespace ocelot::test
