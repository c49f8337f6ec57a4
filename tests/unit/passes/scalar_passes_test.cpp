#include <gmock/gmock.h>

#include <cfenv>

#include "ocelot/ir/printer.h"
#include "ocelot/ir/verifier.h"
#include "ocelot/parser/parser.h"
#include "ocelot/runtime/load_passes.h"
#include "tests/unit/passes/examples.h"
#include "tests/unit/passes/support.h"

namespace ocelot::transforms {
namespace {

void expectResults(const ModulePass& pass, const std::vector<test::Case>& examples) {
  for (const test::Case& each : examples) {
    SCOPED_TRACE(each.name);
    ir::Module module = test::parseKernel(each.before + " ret;", each.declarations);
    const std::string unchanged = test::listing(module, module.functions.back());
    pass(module);
    EXPECT_EQ(test::listing(module, module.functions.back()),
              each.after.empty() ? unchanged : test::squeezed(each.after + " ret;"));
    EXPECT_NO_THROW(ir::verify(module));
    EXPECT_NO_THROW(parser::parse(ir::print(module)));
  }
}

void expectResults(std::string_view list, const std::vector<test::Case>& examples) {
  expectResults(runtime::passesNamed(list), examples);
}

TEST(DeadCodeElimination, RemovesWhatNothingNeeds) {
  expectResults(
      "dead-code-elimination",
      {
          {"a chain", "ld.param.u64 d0, [out]; ld.global.u32 r0, [d0]; neg.s32 r1, r0; exit;",
           "exit; B1:"},
          {"an overwritten value", "mov.b32 r0, 1; mov.b32 r0, 2; st.u32 [d0], r0;",
           "mov.b32 r0, 2; st.u32 [d0], r0;"},
          {"a counter that feeds only itself", "mov.b32 r0, 0; L: add.s32 r0, r0, 1; @p0 bra L;",
           "B1: @p0 bra B1; B2:"},
          {"a carry that is set again",
           "add.cc.u32 r0, r1, r2; add.cc.u32 r3, r4, r5; addc.u32 r6, 0, 0; st.u32 [d0], r6;",
           "add.cc.u32 r3, r4, r5; addc.u32 r6, 0, 0; st.u32 [d0], r6;"},
      });
}

TEST(DeadCodeElimination, KeepsEffectsAndWhatTheyNeed) {
  expectResults(
      "dead-code-elimination",
      {
          {"loads that order or observe",
           "ld.volatile.u32 r0, [d0]; ld.acquire.gpu.u32 r1, [d0]; ld.relaxed.sys.u32 r2, [d0];"},
          {"an atomic", "atom.add.u32 r0, [d0], 1;"},
          {"collectives", "shfl.sync.idx.b32 r0, r1, 0, 31, -1; bar.red.popc.u32 r2, 0, p0;"},
          {"a value under a guarded write", "mov.b32 r0, 1; @p0 mov.b32 r0, 2; st.u32 [d0], r0;"},
          {"a value for the next turn", "L: st.u32 [d0], r0; mov.b32 r0, 1; @p0 bra L;"},
          {"a function with an unknown instruction",
           "mov.b32 r0, 1; add.rn.f32x2 d0, d1, d2; st.u64 [d3], d0;"},
      });
  ir::Module module = test::parseKernel("ret;", ".func (.reg .b32 y) g() { mov.b32 y, 7; ret; }");
  runtime::passesNamed("dead-code-elimination")(module);
  EXPECT_EQ(test::listing(module, module.functions[0]), "mov.b32 y, 7; ret;");
}

TEST(ConstantPropagation, FoldsAsTheDeviceComputes) {
  expectResults(
      "constant-propagation",
      {
          {"wrapping", "mov.b32 r0, -1; add.u32 r1, r0, 3; mul.wide.s32 d0, r0, 2;",
           "mov.b32 r0, 0xFFFFFFFF; mov.b32 r1, 2; mov.b64 d0, 0xFFFFFFFFFFFFFFFE;"},
          {"long shifts", "shl.b32 r0, 1, 32; shr.s32 r1, -8, 99;",
           "mov.b32 r0, 0; mov.b32 r1, 0xFFFFFFFF;"},
          {"a register wider than the result", "cvt.s8.s32 r0, 128;", "mov.b32 r0, 0xFFFFFF80;"},
          {"rounding", "add.rp.f32 f0, 0f3F800000, 0f00000001; cvt.rzi.s32.f32 r0, 0f7F800000;",
           "mov.f32 f0, 0f3F800001; mov.b32 r0, 0x7FFFFFFF;"},
          {"flushing", "add.ftz.f32 f0, 0f00000001, 0f00000001;", "mov.f32 f0, 0f00000000;"},
          {"two results", "setp.lt.s32 p0|p1, -1, 0;", "mov.pred p0, 1; mov.pred p1, 0;"},
          {"one source decides", "and.b32 r0, r1, 0; or.pred p0, p1, 1;",
           "mov.b32 r0, 0; mov.pred p0, 1;"},
          {"neutral sources", "add.s32 r0, r1, 0; mul.lo.s32 r2, 1, r3; selp.b32 r4, r5, r6, 0;",
           "mov.b32 r0, r1; mov.b32 r2, r3; mov.b32 r4, r6;"},
          {"immediates", "mov.b32 r0, 5; mad.lo.s32 r1, r2, r0, r3; st.u32 [d0], r0;",
           "mov.b32 r0, 5; mad.lo.s32 r1, r2, 5, r3; st.u32 [d0], 5;"},
      });
}

TEST(ConstantPropagation, IgnoresTheRoundingModeOfTheHost) {
  std::fesetround(FE_UPWARD);
  expectResults("constant-propagation",
                {{"a sum", "add.rn.f32 f0, 0f3F800000, 0f00800000;", "mov.f32 f0, 0f3F800000;"}});
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
}

TEST(ConstantPropagation, FollowsOnlyPathsThatCanBeTaken) {
  expectResults(
      "constant-propagation",
      {
          {"guards", "mov.pred p0, 0; @p0 bar.sync 0; @!p0 st.u32 [d0], r0;",
           "mov.pred p0, 0; st.u32 [d0], r0;"},
          {"a value that only a dead branch changes",
           R"(mov.b32 r0, 1; L: setp.eq.s32 p0, r0, 1; @p0 bra J; mov.b32 r0, 2;
              J: @p1 bra L; st.u32 [d0], r0;)",
           R"(mov.b32 r0, 1; B1: mov.pred p0, 1; bra B2; B2: @p1 bra B1; B3: st.u32 [d0], 1;)"},
          {"a switch", "mov.b32 r0, 1; T: .branchtargets A, B; brx.idx r0, T; A: trap; B:",
           "mov.b32 r0, 1; bra B1; B1:"},
          {"the same on both paths", "mov.b32 r0, 3; @p0 mov.b32 r0, 3; neg.s32 r1, r0;",
           "mov.b32 r0, 3; @p0 mov.b32 r0, 3; mov.b32 r1, 0xFFFFFFFD;"},
      });
}

TEST(ConstantPropagation, LeavesWhatIsNotKnown) {
  expectResults(
      "constant-propagation",
      {
          {"results that differ between devices",
           "div.u32 r0, 1, 0; ex2.approx.f32 f0, 0f3F000000; div.rn.f32 f1, 0f00000000, "
           "0f00000000;"},
          {"floating-point identities", "add.f32 f0, f1, 0f00000000; mul.f32 f2, f3, 0f00000000;"},
          {"a guarded write", "mov.b32 r0, 1; @p0 mov.b32 r0, 2; st.u32 [d0], r0;"},
          {"a register that may be unwritten", "@p0 bra J; mov.b32 r0, 1; J: st.u32 [d0], r0;"},
          {"a loop to the entry", "L: st.u32 [d0], r0; mov.b32 r0, 1; @p0 bra L;"},
          {"a counter", "mov.b32 r0, 0; L: add.s32 r0, r0, 1; @p0 bra L;"},
          {"a collective", "mov.pred p0, 1; vote.sync.ballot.b32 r0, p0, -1; st.u32 [d0], r0;"},
          {"memory", "st.u32 [d0], 1; ld.volatile.u32 r0, [d0]; st.u32 [d1], r0;"},
          {"a carry", "add.cc.u32 r0, 1, 2; addc.u32 r1, r2, r3;"},
          {"a range that ptxas checks", "mov.b32 r0, 300; bfe.u32 r1, r2, r0, r0;"},
      });
}

TEST(CopyPropagation, MindsOverwritesAndTypes) {
  expectResults("copy-propagation",
                {
                    {"a chain", "mov.b32 r1, r0; mov.b32 r2, r1; st.u32 [d0], r2;",
                     "mov.b32 r1, r0; mov.b32 r2, r0; st.u32 [d0], r0;"},
                    {"a source that changes", "mov.b32 r1, r0; neg.s32 r0, r0; st.u32 [d0], r1;"},
                    {"a guarded copy", "@p0 mov.b32 r1, r0; st.u32 [d0], r1;"},
                    {"a float among integers",
                     ".reg .u32 u; mov.b32 r0, f0; st.v2.b32 [d0], {r0, u};"
                     "shfl.sync.idx.b32 r1, r2, r0, 31, -1;"},
                });
}

TEST(ValueNumbering, ReusesDominatingValues) {
  expectResults(
      "global-value-numbering",
      {
          {"commuted, and through a copy",
           "add.s32 r2, r0, r1; mov.b32 r3, r0; add.s32 r4, r1, r3;",
           "add.s32 r2, r0, r1; mov.b32 r3, r0; mov.b32 r4, r2;"},
          {"across a barrier and a branch",
           "mov.u32 r0, %tid.x; neg.s32 r1, r0; bar.sync 0; @p0 exit; mov.u32 r2, %tid.x;"
           "@p1 neg.s32 r3, r2;",
           "mov.u32 r0, %tid.x; neg.s32 r1, r0; bar.sync 0; @p0 exit; B1: mov.b32 r2, r0; "
           "@p1 mov.b32 r3, r1;"},
          {"a kernel's parameter", "ld.param.u64 d0, [out]; ld.param.u64 d1, [out];",
           "ld.param.u64 d0, [out]; mov.b64 d1, d0;"},
      });
}

TEST(ValueNumbering, KeepsWhatMayDiffer) {
  expectResults("global-value-numbering",
                {
                    {"a changed source", "neg.s32 r1, r0; not.b32 r0, r0; neg.s32 r2, r0;"},
                    {"a changed result", "neg.s32 r1, r0; not.b32 r1, r1; neg.s32 r2, r0;"},
                    {"a source that changes in a loop",
                     "neg.s32 r1, r0; L: neg.s32 r2, r0; not.b32 r0, r0; @p0 bra L;"},
                    {"no dominance", "@p0 bra J; neg.s32 r1, r0; J: neg.s32 r2, r0;"},
                    {"a guarded first", "@p0 neg.s32 r1, r0; neg.s32 r2, r0;"},
                    {"other orders and modifiers",
                     "sub.s32 r2, r0, r1; sub.s32 r3, r1, r0; sub.sat.s32 r4, r0, r1;"},
                    {"clocks", "mov.u32 r0, %clock; mov.u32 r1, %clock;"},
                    {"loads", "ld.global.u32 r0, [d0]; ld.global.u32 r1, [d0];"},
                    {"what other lanes do",
                     "activemask.b32 r0; activemask.b32 r1; vote.sync.any.pred p1, p0, -1;"
                     "vote.sync.any.pred p2, p0, -1;"},
                    {"a carry", "addc.u32 r0, r1, r2; add.cc.u32 r3, r4, r5; addc.u32 r6, r1, r2;"},
                });
}

TEST(SimplifyCfg, KeepsBarriersAndEndlessLoops) {
  expectResults("simplify-cfg",
                {
                    {"a chain", "bra B; A: trap; B: bar.sync 0; bra C; C:", "bar.sync 0;"},
                    {"an endless loop", "@p0 bra E; L: bra L; E:"},
                    {"like arms", "@p0 bra A; bar.sync 0; exit; A: bar.sync 0;"},
                });
}

constexpr const char* kNegate = R"(.func (.param .b32 y) g(.param .b32 x) {
  .reg .b32 a; ld.param.b32 a, [x]; neg.s32 a, a; st.param.b32 [y], a; ret; })";
constexpr const char* kCall =
    ".param .b32 x, y; st.param.b32 [x], r0; call (y), g, (x); ld.param.b32 r1, [y];";

TEST(FunctionInlining, PassesValuesInRegisters) {
  expectResults(
      "function-inlining",
      {
          {"parameters", kCall,
           "mov.b32 t0, r0; mov.b32 t1, t0; neg.s32 t1, t1; mov.b32 t2, t1; mov.b32 r1, t2;",
           kNegate},
          {"registers, under a guard", "@p0 call g, (r0);",
           "mov.b32 t0, r0; @!p0 bra B2; B1: mov.b32 t1, t0; bar.sync t1; B2:",
           ".func g(.reg .b32 a) { bar.sync a; ret; }"},
          {"a parameter that is passed on", ".param .b32 x; st.param.b32 [x], r0; call g, (x);",
           "mov.b32 t0, r0; mov.b32 t1, t0; st.param.b32 [v0], t1; call h, (v0);",
           ".extern .func h(.param .b32 x); .func g(.param .b32 x) { call h, (x); ret; }"},
          {"a volatile local stays in memory", "call g;", "st.volatile.local.u32 [v0], 1;",
           ".func g() { .local .u32 v; st.volatile.local.u32 [v], 1; ret; }"},
      });
}

TEST(FunctionInlining, LeavesOtherCalls) {
  expectResults(
      "function-inlining",
      {
          {"recursion", "call g, (r0);", "", ".func g(.reg .b32 a) { call g, (a); ret; }"},
          {"variables that another call needs", std::string(kCall) + "call (y), h, (x);", "",
           std::string(kNegate) + ".extern .func (.param .b32 y) h(.param .b32 x);"},
          {"a declaration", "call g;", "", ".extern .func g();"},
          {"a definition that a link may replace", kCall, "", std::string(".weak ") + kNegate},
          {"a stack that grows", "call g;", "", ".func g() { .reg .b64 a; alloca.u64 a, 8; ret; }"},
      });
  expectResults("function-inlining=3", {{"a larger callee", kCall, "", kNegate}});
  expectResults(
      passesNamed("function-inlining", {.isLinked = true}),
      {{"a weak definition, once linked", "call g;", "brkpt;", ".weak .func g() { brkpt; ret; }"}});
}

TEST(PinnedArithmetic, KeepsTheRoundingThatTheCodeHad) {
  // In each, the pass leaves a product whose only use is a sum right after it.
  expectResults(
      "dead-code-elimination",
      {
          {"a use that goes",
           "mul.f32 f2, f0, f1; ex2.approx.f32 f3, f2; add.f32 f4, f2, f0; st.f32 [d0], f4;",
           "mul.rn.f32 f2, f0, f1; add.f32 f4, f2, f0; st.f32 [d0], f4;"},
          {"fused all along",
           "neg.s32 r0, r0; mul.f32 f2, f0, f1; add.f32 f4, f2, f0; st.f32 [d0], f4;",
           "fma.rn.f32 f4, f0, f1, f0; st.f32 [d0], f4;"},
          {"nothing to do", "mul.f32 f2, f0, f1; add.f32 f4, f2, f0; st.f32 [d0], f4;"},
      });
  expectResults(
      runtime::passesNamed("dead-code-elimination", false),
      {{"no fusion", "neg.s32 r0, r0; mul.f32 f2, f0, f1; add.f32 f4, f2, f0; st.f32 [d0], f4;",
        "mul.rn.f32 f2, f0, f1; add.f32 f4, f2, f0; st.f32 [d0], f4;"}});
}

TEST(DefaultPasses, FoldAcrossACall) {
  expectResults("default", {{"a call with a constant",
                             std::string("mov.b32 r0, 5;") + kCall + "st.u32 [d0], r1;",
                             "st.u32 [d0], 0xFFFFFFFB;", kNegate}});
}

TEST(Catalogue, KnowsTheClassicNames) {
  for (const char* name :
       {"linearscan", "reverse-if-conversion", "structural-transform", "dead-code-elimination",
        "sync-elimination", "simplify-cfg", "loop-unrolling", "function-inlining",
        "global-value-numbering", "constant-propagation", "move-elimination",
        "DeadCodeEliminationPass", "ConvertPredicationToSelectPass", " none , Default,"}) {
    EXPECT_NO_THROW(runtime::passesNamed(name)) << name;
  }
}

TEST(Catalogue, ExplainsBadLists) {
  const std::pair<const char*, const char*> cases[] = {
      {"default,dce", "there is no pass 'dce'; the passes are default, function-inlining"},
      {"remove-barriers", "remove-barriers is a pass of the original Ocelot that this one lacks"},
      {"HoistParameterLoadsPass", "that this one lacks: the JIT and ptxas do that"},
      {"simplify-cfg=2", "simplify-cfg takes no argument"},
      {"function-inlining=-1", "expected a whole number in function-inlining=INSTRUCTIONS"},
      {"function-inlining=", "expected a whole number"},
  };
  for (const auto& [list, message] : cases) {
    EXPECT_THAT([list = list] { runtime::passesNamed(list); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(message)));
  }
}

}  // namespace
}  // namespace ocelot::transforms
