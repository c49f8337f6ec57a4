#include <gtest/gtest.h>

#include <algorithm>

#include "ocelot/analysis/loops.h"
#include "ocelot/ir/printer.h"
#include "ocelot/parser/parser.h"
#include "ocelot/transforms/passes.h"
#include "ocelot/transforms/preparer.h"
#include "tests/unit/passes/examples.h"
#include "tests/unit/passes/support.h"

namespace ocelot::transforms {
namespace {

using test::check;

/// Inlines the module's functions as they are written.
Pass inlineAll(size_t sizeLimit = 1000) {
  return [=](Unit& unit) {
    const auto bodyOf = [&](uint32_t index) { return &unit.module.functions[index]; };
    return pipeline({inlineCalls(bodyOf, sizeLimit), simplifyControlFlow})(unit);
  };
}

TEST(PassManager, RepeatsUntilNothingChangesAndReportsTheLeastPreserved) {
  ir::Module module = test::parseKernel("ret;");
  Unit unit(module, module.functions.back());
  int runs = 0;
  const Pass twice = [&](Unit&) {
    return ++runs <= 2 ? Preserved::ControlFlow : Preserved::Everything;
  };
  EXPECT_EQ(repeated(pipeline({twice}), 10)(unit), Preserved::ControlFlow);
  EXPECT_EQ(runs, 3);
  EXPECT_EQ(pipeline({orderBlocks, twice})(unit), Preserved::Nothing);
}

TEST(Normalise, Examples) {
  check(
      normalise,
      {
          {"ordinary code stays", "add.f32 f0, f1, f2; @p0 set.lt.u32.f32 r0, f0, f1; ret;"},
          {"testp loses its guard", "@p0 testp.finite.f32 p1, f0; ret;",
           "testp.finite.f32 p1, f0; ret;"},
          {"threads that skip a set convert its destination", "@p0 set.lt.f32.s32 f0, r0, r1; ret;",
           "set.lt.f32.s32 t0, r0, r1; mov.b32 t1, f0; abs.s32 t2, t1; cvt.rn.f32.s32 f0, t2; "
           "@p0 mov.b32 f0, t0; ret;"},
      });
}

TEST(Normalise, FlushesSubnormalsOnTheFirstTargets) {
  ir::Module module = test::parseKernel(
      "add.f32 f0, f1, f2; mov.f32 f1, f0; setp.lt.f32 p0, f0, f1; cvt.f64.f32 d0, f0; ret;");
  module.architecture = 13;
  module.versionMajor = 1;
  module.versionMinor = 4;
  run(normalise, module, module.functions.back());
  EXPECT_EQ(test::listing(module, module.functions.back()),
            "add.ftz.f32 f0, f1, f2; mov.f32 f1, f0; setp.lt.ftz.f32 p0, f0, f1; "
            "cvt.f64.f32 d0, f0; ret;");
}

TEST(OrderBlocks, Examples) {
  check(orderBlocks,
        {
            {"structured code keeps its order",
             "@p0 bra E; neg.s32 r0, r0; bra J; E: not.b32 r0, r0; J: @p1 bra J; ret;"},
            {"unreachable blocks go", "bra A; neg.s32 r0, r0; A: ret;", "bra B1; B1: ret;"},
            {"a cold block comes before its join", "@p0 bra C; J: ret; C: neg.s32 r0, r0; bra J;",
             "@!p0 bra B2; B1: neg.s32 r0, r0; bra B2; B2: ret;"},
            {"two back edges get one latch", "neg.s32 r0, r0; L: @p0 bra L; @p1 bra L; ret;",
             "neg.s32 r0, r0; B1: @p0 bra B3; B2: @!p1 bra B4; B3: bra B1; B4: ret;"},
            {"a rotated loop starts with its test", "bra T; B: neg.s32 r0, r0; T: @p0 bra B; ret;",
             "bra B1; B1: @!p0 bra B3; B2: neg.s32 r0, r0; bra B1; B3: ret;"},
            {"a block that breaks out follows the loop",
             "neg.s32 r0, r0; L: @p0 bra M; not.b32 r0, r0; bra X; M: @p1 bra L; X: ret;",
             R"(neg.s32 r0, r0; B1: @!p0 bra B4; B2: @!p1 bra B5; B3: bra B1;
                B4: not.b32 r0, r0; bra B5; B5: ret;)"},
        });
}

TEST(OrderBlocks, LeavesOneRetreatingEdgeToEachLoopOfAnyGraph) {
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    const std::string body = test::RandomControlFlow(random, 1 + round % 16).body();
    SCOPED_TRACE(body);
    ir::Module module = test::parseKernel(body);
    run(orderBlocks, module, module.functions.back());
    const analysis::ControlFlow flow(module.functions.back());
    ASSERT_EQ(flow.reversePostOrder.size(), flow.successors.size());
    ASSERT_TRUE(flow.predecessors[0].empty());

    std::vector<std::pair<ir::BlockId, ir::BlockId>> retreating;
    for (ir::BlockId to = 0; to < flow.predecessors.size(); ++to) {
      for (const ir::BlockId from : flow.predecessors[to]) {
        if (to <= from) retreating.emplace_back(to, from);
      }
    }
    const analysis::Loops loops(flow);
    ASSERT_EQ(retreating.size(), loops.loops.size());
    for (const analysis::Loop& loop : loops.loops) {
      ASSERT_EQ(loop.blocks.front(), loop.header);
      ASSERT_EQ(loop.blocks.back() + 1, loop.header + loop.blocks.size());
      ASSERT_EQ(std::ranges::count(retreating, std::pair(loop.header, loop.blocks.back())), 1);
      ASSERT_EQ(module.functions.back().blocks[loop.blocks.back()].instructions.back().opcode(),
                ir::Opcode::Bra);
    }
  }
}

TEST(OrderBlocks, GivesAnEntryThatHeadsALoopANewBlock) {
  ir::Module module = test::parseKernel("neg.s32 r0, r0; @p0 bra L; L: ret;");
  ir::Function& kernel = module.functions.back();
  kernel.blocks[0].instructions.back().operands[0].id = 0;
  run(orderBlocks, module, kernel);
  EXPECT_EQ(test::listing(module, kernel), "B1: neg.s32 r0, r0; @p0 bra B1; B2: ret;");
}

TEST(SeparateLoops, Examples) {
  check(separateLoops,
        {
            {"every lane comes to the end of the outer loop",
             "neg.s32 r0, r0; L: @p0 bra L; not.b32 r0, r0; @p1 bra L; ret;",
             "neg.s32 r0, r0; B1: B2: @p0 bra B2; B3: not.b32 r0, r0; @p1 bra B1; B4: ret;"},
            {"not a continue", "L: @p1 bra X; @p0 bra L; not.b32 r0, r0; bra L; X: ret;"},
        });
}

TEST(GuardsToBranches, Examples) {
  check(guardsToBranches,
        {
            {"pure instructions keep guards", "@p0 neg.s32 r0, r0; @p0 bra L; L: ret;"},
            {"neighbours share a branch",
             "@p0 ld.u32 r0, [d0]; @p0 neg.s32 r0, r0; @!p0 st.u32 [d0], r0; ret;",
             R"(@!p0 bra B2; B1: ld.u32 r0, [d0]; neg.s32 r0, r0;
                B2: @p0 bra B4; B3: st.u32 [d0], r0; B4: ret;)"},
            {"not past a write to the guard",
             "@p0 vote.sync.all.pred p0, p1, 1; @p0 st.u32 [d0], r0; ret;",
             R"(@!p0 bra B2; B1: vote.sync.all.pred p0, p1, 1;
                B2: @!p0 bra B4; B3: st.u32 [d0], r0; B4: ret;)"},
            {"leaving", "@p0 exit; ret;", "@!p0 bra B2; B1: exit; B2: ret;"},
        });
}

TEST(SimplifyControlFlow, Examples) {
  check(simplifyControlFlow,
        {
            {"chains merge", "bra B; A: not.b32 r0, r0; ret; B: neg.s32 r0, r0; bra A;",
             "neg.s32 r0, r0; not.b32 r0, r0; ret;"},
            {"jumps are threaded", "@p0 bra A; bra B; A: neg.s32 r0, r0; B: ret;",
             "@!p0 bra B2; B1: neg.s32 r0, r0; B2: ret;"},
            {"a branch with one outcome goes", "@p0 bra A; bra A; A: ret;", "ret;"},
            {"an empty cycle stays", "A: bra B; B: bra A;", "B1: bra B1;"},
            {"an empty header stays", "neg.s32 r0, r0; A: bra B; B: @p0 bra B; @p1 bra A; ret;",
             "neg.s32 r0, r0; B1: B2: @p0 bra B2; B3: @p1 bra B1; B4: ret;"},
        });
}

TEST(LowerCalls, Examples) {
  const std::string callee = ".extern .func (.param .b32 y) f(.param .b64 x);";
  check(lowerCalls,
        {
            {"variables stay", ".param .b64 a; .param .b32 b; call (b), f, (a); ret;", "", callee},
            {"registers and constants", "call (r0), f, (7); ret;",
             "st.param.b64 [v0], 7; call (v1), f, (v0); ld.param.b32 r0, [v1]; ret;", callee},
            {"a guarded call", "@p0 call (r0), f, (d0); ret;",
             R"(st.param.b64 [v0], d0; mov.pred t0, p0; @p0 call (v1), f, (v0);
                @t0 ld.param.b32 r0, [v1]; ret;)",
             callee},
            {"a kernel's parameter is copied", "call (r0), f, (out); ret;",
             R"(ld.param.b64 t0, [out]; st.param.b64 [v0], t0; call (v1), f, (v0);
                ld.param.b32 r0, [v1]; ret;)",
             callee},
        });
}

TEST(LowerCalls, RewritesDeviceFunctions) {
  ir::Module module = test::parseKernel("ret;", R"(
      .func (.reg .b32 y) f(.reg .b32 x) { neg.s32 y, x; ret; }
      .func g(.param .b32 x) { .reg .b64 a; .reg .b32 v; mov.u64 a, x; ld.param.u32 v, [a]; ret; })");
  for (ir::Function& function : module.functions) run(lowerCalls, module, function);
  EXPECT_EQ(test::listing(module, module.functions[0]),
            "ld.param.b32 x, [v0]; B1: neg.s32 y, x; st.param.b32 [v1], y; ret;");
  EXPECT_EQ(test::listing(module, module.functions[1]), "mov.u64 a, x; ld.local.u32 v, [a]; ret;");
}

TEST(InlineCalls, Examples) {
  const std::string head = ".func (.param .b32 y) f(.param .b32 x) { .reg .b32 v; .reg .b64 a;";
  const std::string call = ".param .b32 i; .param .b32 o; call (o), f, (i); ret;";
  const std::string negate =
      head + "ld.param.b32 v, [x]; neg.s32 v, v; st.param.b32 [y], v; ret; }";
  check(
      inlineAll(),
      {
          {"the body uses the call's variables", call,
           "ld.param.b32 t0, [i]; neg.s32 t0, t0; st.param.b32 [o], t0; ret;", negate},
          {"a guarded call", ".param .b32 i; .param .b32 o; @p0 call (o), f, (i); ret;",
           "@!p0 bra B2; B1: ld.param.b32 t0, [i]; neg.s32 t0, t0; st.param.b32 [o], t0; B2: ret;",
           negate},
          {"a parameter whose address is taken is copied", call,
           "ld.param.b32 t0, [i]; st.local.b32 [v0], t0; mov.u64 t1, v0; ret;",
           head + "mov.u64 a, x; ret; }"},
          {"locals of all callees share one variable", "call f, (); call g, (); ret;",
           "st.local.u8 [v0], 1; st.local.u32 [v0+4], 2; st.local.u16 [v0], 3; ret;",
           R"(.func f() { .local .b8 a; .local .b32 b; st.local.u8 [a], 1; st.local.u32 [b], 2; ret; }
                .func g() { .local .b16 c; st.local.u16 [c], 3; ret; })"},
          {"not a callee that allocates", call, "", head + "alloca.u64 a, 16; ret; }"},
          {"not a declaration", "call f, (); ret;", "", ".extern .func f();"},
      });

  std::string large = head;
  for (int i = 0; i < 100; ++i) large += "neg.s32 v, v;";
  check(inlineAll(50), {{"not past the size limit", call, "", large + "ret; }"}});
}

TEST(PromoteVariables, Examples) {
  const std::string depot = ".local .align 8 .b8 x[16]; mov.u64 d0, x;";
  check(pipeline({promoteVariables, propagateCopies, eliminateDeadCode}),
        {
            {"through a chain of addresses",
             depot + R"(add.u64 d1, d0, 8; cvta.local.u64 d2, d1; or.b64 d3, d2, 4;
                        st.local.u32 [d1+4], r0; ld.u32 r1, [d3]; st.global.u32 [d7], r1; ret;)",
             "st.global.u32 [d7], r0; ret;"},
            {"part of what was stored",
             depot + "st.local.u32 [x], r0; ld.local.s8 r1, [x+1]; st.global.u32 [d7], r1; ret;",
             R"(shr.b32 t0, r0, 8; cvt.u16.u32 t1, t0; cvt.s32.s8 t2, t1;
                st.global.u32 [d7], t2; ret;)"},
            {"not with a variable index",
             depot + "add.u64 d1, d0, d2; st.local.u32 [d1], r0; ld.local.u32 r1, [x]; ret;"},
            {"not if the address is stored", depot + "st.u64 [d7], d0; ld.local.u32 r1, [x]; ret;"},
            {"not through a register with two values",
             depot + "@p0 add.u64 d0, d0, 4; ld.local.u32 r1, [d0]; ld.local.u32 r2, [x]; ret;"},
            {"not if an access must fault", depot + "ld.local.u32 r1, [d0+2]; ret;"},
            {"not if an access is out of bounds", depot + "ld.local.u32 r1, [d0+16]; ret;"},
            {"not an argument", ".param .b32 a; st.param.b32 [a], 1; call f, (a); ret;", "",
             ".extern .func f(.param .b32 x);"},
            {"not a kernel's parameter", "ld.param.u64 d0, [out]; ret;"},
        });
}

TEST(InferAddressSpaces, Examples) {
  const std::string shared = "cvta.shared.u64 d0, d1; ";
  const std::string distance = shared + "ld.global.v2.u64 {d6, d7}, [d1]; sub.u64 d2, d7, d0; ";
  check(
      inferAddressSpaces,
      {
          {"an index", shared + "mad.wide.s32 d2, r0, 4, d0; atom.add.u32 r0, [d2+4], 1; ret;",
           shared + R"(mad.wide.s32 d2, r0, 4, d0; cvta.to.shared.u64 t0, d2;
                         atom.shared.add.u32 r0, [t0+4], 1; ret;)"},
          {"a pointer that moves in a loop",
           "cvta.global.u64 d0, d1; L: st.volatile.u8 [d0], 0; add.u64 d0, d0, 1; bra L;",
           "cvta.global.u64 d0, d1; B1: st.volatile.global.u8 [d0], 0; add.u64 d0, d0, 1; bra B1;"},
          {"a name", "ld.u32 r0, [c]; ret;", "ld.const.u32 r0, [c]; ret;", ".const .u32 c;"},
          {"not one of two spaces",
           shared + "cvta.local.u64 d2, d1; selp.b64 d3, d0, d2, p0; ld.u32 r0, [d3]; ret;"},
          {"not one that may be null", shared + "@p0 mov.u64 d0, 0; ld.u32 r0, [d0]; ret;"},
          {"not with an offset that may lead anywhere",
           shared + "ld.global.u64 d2, [d7]; add.u64 d3, d0, d2; ld.u32 r0, [d3]; ret;"},
          {"not with a multiple of the distance to another space",
           distance + "mad.lo.u64 d3, d2, d6, d0; ld.u32 r0, [d3]; ret;"},
          {"not with that distance rounded",
           distance +
               "shr.s64 d3, d2, 2; shl.b64 d4, d3, 2; add.u64 d5, d0, d4; ld.u8 r0, [d5]; ret;"},
          {"not with two addresses",
           R"(cvta.shared::cluster.u64 d0, d1;
              st.async.mbarrier::complete_tx::bytes.u32 [d0], r0, [d2]; ret;)"},
          {"not a store to constants", "cvta.const.u64 d0, d1; st.u32 [d0], r0; ret;"},
      });
}

TEST(PropagateCopies, Examples) {
  check(
      propagateCopies,
      {
          {"into dominated blocks",
           "ld.u64 d0, [d7]; mov.b64 d1, d0; mov.pred p1, p0; @p1 bra L; L: st.u8 [d1+1], 0; ret;",
           "ld.u64 d0, [d7]; mov.b64 d1, d0; mov.pred p1, p0; @p0 bra B1; B1: st.u8 [d0+1], 0; "
           "ret;"},
          {"constants", "mov.u32 r0, 5; add.u32 r1, r2, r0; ret;",
           "mov.u32 r0, 5; add.u32 r1, r2, 5; ret;"},
          {"not after the source changes", "mov.b32 r1, r0; neg.s32 r0, r0; st.u32 [d0], r1; ret;"},
          {"not the value of the turn before",
           "L: ld.u32 r0, [d0]; st.u32 [d0], r1; @p0 bra L; mov.b32 r1, r0; bra L;"},
          {"not a guarded copy", "@p0 mov.b32 r1, r0; st.u32 [d0], r1; ret;"},
          {"not a float into integer arithmetic", "mov.b32 r0, f0; add.u32 r1, r0, 1; ret;"},
      });
}

TEST(EliminateDeadCode, Examples) {
  check(eliminateDeadCode,
        {
            {"a cycle that feeds only itself", "L: add.u32 r0, r0, 1; @p0 bra L; ret;",
             "B1: @p0 bra B1; B2: ret;"},
            {"loads can fault", "neg.s64 d0, d1; ld.u32 r0, [d0]; ret;"},
            {"a carry is a result",
             "add.cc.u32 r0, r1, r2; addc.u32 r3, 0, 0; st.u32 [d0], r3; ret;"},
        });
}

TEST(RemoveUnusedDeclarations, KeepsWhatIsNamed) {
  ir::Module module =
      test::parseKernel(".local .b32 a; .local .b32 b; @p3 st.local.u32 [b], r5; ret;");
  ir::Function& kernel = module.functions.back();
  run(removeUnusedDeclarations, module, kernel);
  EXPECT_EQ(kernel.registers.size(), 2);
  EXPECT_EQ(kernel.variables.size(), 2);
  EXPECT_EQ(test::listing(module, kernel), "@p3 st.local.u32 [b], r5; ret;");
}

// The recorded program kernels/fused_multiply_add checks most of these rules against a GPU.
TEST(FuseMultiplyAdd, Examples) {
  const std::string product = "mul.f32 f0, f1, f2; ";
  check(
      fuseMultiplyAdd,
      {
          {"each use", product + "add.sat.f32 f3, f4, f0; sub.f32 f5, f4, f0; ret;",
           "fma.rn.sat.f32 f3, f1, f2, f4; neg.f32 t0, f1; fma.rn.f32 f5, t0, f2, f4; ret;"},
          {"the left product", product + "mul.f32 f3, f4, f5; sub.f32 f6, f3, f0; ret;",
           product + "neg.f32 t0, f0; fma.rn.f32 f6, f4, f5, t0; ret;"},
          {"an overwritten factor", "mul.f16 h0, h0, h1; neg.f16 h2, h0; sub.f16 h0, h3, h2; ret;",
           "mov.b16 t0, h0; fma.rn.f16 h0, t0, h1, h3; ret;"},
          {"the absolute value of a square",
           "mul.f32 f0, f1, f1; abs.f32 f2, f0; add.f32 f3, f2, f4; ret;",
           "fma.rn.f32 f3, f1, f1, f4; ret;"},
          {"a parameter's multiple, into a loop that changes the other factor",
           "ld.param.f32 f2, [out]; mul.f32 f0, f1, f2; L: add.f32 f1, f1, f0; @p0 bra L; ret;",
           "ld.param.f32 f2, [out]; mov.b32 t0, f1; B1: fma.rn.f32 f1, t0, f2, f1; @p0 bra B1; B2: "
           "ret;"},
          {"not a constant's multiple that only some paths compute",
           "@p0 bra L; mul.f32 f0, f1, 1.5; L: add.f32 f3, f0, f4; ret;"},
          {"not another product, into a loop", product + "L: add.f32 f3, f3, f0; @p0 bra L; ret;"},
          {"not with a rounding mode", product + "add.rn.f32 f3, f0, f4; ret;"},
          {"not with another use", product + "add.f32 f3, f0, f4; st.f32 [d0], f0; ret;"},
          {"not if a later block needs it",
           product + "add.f32 f3, f0, f4; @p0 ret; st.f32 [d0], f0; ret;"},
          {"not across a division", product + "div.rn.f32 f4, f4, f5; add.f32 f3, f0, f4; ret;"},
      });
}

TEST(FuseMultiplyAdd, KeepsAProductThatIsReturnedInARegister) {
  ir::Module module = test::parseKernel("ret;", R"(
      .func (.reg .f32 y) f(.reg .f32 x) { mul.f32 y, x, x; add.f32 x, y, x; ret; })");
  Unit unit(module, module.functions.front());
  EXPECT_EQ(fuseMultiplyAdd(unit), Preserved::Everything);
}

TEST(FuseMultiplyAdd, LeavesDebugBuildsAlone) {
  ir::Module module = test::parseKernel("mul.f32 f0, f1, f2; add.f32 f0, f0, f3; ret;");
  module.targets.emplace_back("debug");
  Unit unit(module, module.functions.back());
  EXPECT_EQ(fuseMultiplyAdd(unit), Preserved::Everything);
}

TEST(Preparer, RemovesCallsAndMemoryFromUnoptimisedCodeAndKeepsItsPositions) {
  const ir::Module module = test::parseKernel(
      R"(.local .align 4 .b8 depot[4]; .loc 1 20 1
         mov.u64 d0, depot; cvta.local.u64 d1, d0; mov.u32 r0, %tid.x; st.u32 [d1], r0;
         call negate, (d1);
         ld.u32 r1, [d1]; ld.param.u64 d2, [out]; st.global.u32 [d2], r1; ret;)",
      R"(.file 1 "a.cu"
         .func negate(.param .b64 x) {
           .local .align 8 .b8 depot[8]; .reg .b64 a<3>; .reg .b32 v<2>; .loc 1 10 1
           ld.param.u64 a0, [x]; st.local.u64 [depot], a0; ld.local.u64 a1, [depot];
           ld.u32 v0, [a1]; neg.s32 v1, v0; st.u32 [a1], v1; ret;
         })");
  Preparer preparer(module, true);
  const ir::Function& kernel = preparer.optimised(1);
  ASSERT_EQ(
      test::listing(module, kernel),
      "mov.u32 r0, %tid.x; neg.s32 t0, r0; ld.param.u64 d2, [out]; st.global.u32 [d2], t0; ret;");
  EXPECT_EQ(ir::describePosition(module, kernel.blocks[0].instructions[1]), "a.cu:10 (PTX line 8)");
}

TEST(Preparer, StopsInliningThatDoublesAtEachLevel) {
  std::string functions = ".global .u32 g; .func f0() { red.global.add.u32 [g], 1; ret; }";
  for (int level = 1; level <= 30; ++level) {
    const std::string call = "call f" + std::to_string(level - 1) + ", ();";
    functions += ".func f" + std::to_string(level) + "() {" + call + call + "ret; }\n";
  }
  const ir::Module module = test::parseKernel("call f30, (); ret;", functions);
  EXPECT_LE(Preparer(module, true).optimised(31).blocks.at(0).instructions.size(), 51'000);
}

}  // namespace
}  // namespace ocelot::transforms
