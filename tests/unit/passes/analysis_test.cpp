#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "ocelot/analysis/call_graph.h"
#include "ocelot/analysis/definitions.h"
#include "ocelot/analysis/dominators.h"
#include "ocelot/analysis/liveness.h"
#include "ocelot/analysis/loops.h"
#include "ocelot/analysis/manager.h"
#include "ocelot/analysis/polling.h"
#include "tests/unit/passes/support.h"

namespace ocelot::analysis {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

ir::Function kernel(const std::string& body, const std::string& declarations = "") {
  return test::parseKernel(body, declarations).functions.back();
}

ir::RegisterId registerNamed(const ir::Function& function, const std::string& name) {
  return std::ranges::find(function.registers, name, &ir::Register::name) -
         function.registers.begin();
}

std::vector<std::string> namesIn(const ir::Function& function, const hydrazine::BitSet& set) {
  std::vector<std::string> names;
  hydrazine::forEachMember(set, [&](uint32_t id) { names.push_back(function.registers[id].name); });
  return names;
}

TEST(ControlFlow, ListsTargetsBeforeTheNextBlockAndWithoutRepeats) {
  const ControlFlow flow(kernel(R"(
      T: .branchtargets D, B, D;
      @p0 brx.idx r0, T;
      B: @p1 ret;
      bra D;
      mov.u32 r0, 1;
      D: exit;)"));
  EXPECT_THAT(flow.successors, ElementsAre(ElementsAre(4, 1), ElementsAre(2), ElementsAre(4),
                                           ElementsAre(4), IsEmpty()));
  EXPECT_THAT(flow.predecessors[4], ElementsAre(0, 2, 3));
  EXPECT_THAT(flow.reversePostOrder, ElementsAre(0, 1, 2, 4));
  EXPECT_THAT(flow.canLeave, ElementsAre(false, true, false, false, true));
}

bool reachesWithout(Graph graph, uint32_t root, uint32_t avoided, uint32_t target) {
  graph[avoided].clear();
  return target != avoided && std::ranges::count(DepthFirst(graph, root).preOrder, target) != 0;
}

TEST(Dominators, AgreeWithTheDefinitionOnRandomGraphs) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    Graph graph(2 + random() % 14);
    for (size_t edge = 0; edge < 2 * graph.size(); ++edge) {
      graph[random() % graph.size()].push_back(random() % graph.size());
    }
    const DominatorTree tree(graph, 0);
    const std::vector<uint32_t> reachable = DepthFirst(graph, 0).preOrder;
    for (const uint32_t above : reachable) {
      for (const uint32_t below : reachable) {
        ASSERT_EQ(tree.dominates(above, below), !reachesWithout(graph, 0, above, below))
            << testing::PrintToString(graph) << ": " << above << " over " << below;
      }
    }
  }
}

TEST(Dominators, UnreachableNodesHaveNone) {
  const DominatorTree tree({{2}, {2}, {}}, 0);
  EXPECT_EQ(tree.immediate(2), 0);
  EXPECT_EQ(tree.immediate(1), kNoNode);
  EXPECT_FALSE(tree.dominates(0, 1));
  EXPECT_FALSE(tree.dominates(1, 2));
}

TEST(PostDominators, MeetWhereBranchesJoinUnlessOneCanLeave) {
  const PostDominators joined(ControlFlow(kernel("@p0 bra J; mov.u32 r0, 1; J: ret;")));
  EXPECT_EQ(joined.immediate(0), 2);
  const PostDominators leaving(ControlFlow(kernel("@p0 bra J; @p1 exit; J: ret;")));
  EXPECT_EQ(leaving.immediate(0), leaving.exit);
}

TEST(PostDominators, CoverEndlessLoops) {
  const PostDominators tree(
      ControlFlow(kernel("mov.u32 r0, 0; L: @p0 bra M; neg.s32 r0, r0; M: bra L;")));
  EXPECT_EQ(tree.immediate(0), 1);
  EXPECT_EQ(tree.immediate(1), 3);
  EXPECT_EQ(tree.immediate(3), tree.exit);
}

TEST(Loops, Nest) {
  const Loops loops(ControlFlow(kernel(R"(
      mov.u32 r0, 0;
      OUTER: neg.s32 r0, r0;
      INNER: @p0 bra INNER;
      @p1 bra OUTER;
      NEXT: @p2 bra NEXT;
      ret;)")));
  ASSERT_EQ(loops.loops.size(), 3);
  const LoopId outer = loops.innermost[1];
  const LoopId inner = loops.innermost[2];
  EXPECT_THAT(loops.loops[outer].blocks, ElementsAre(1, 2, 3));
  EXPECT_EQ(loops.loops[inner].parent, outer);
  EXPECT_EQ(loops.loops[inner].depth, 2);
  EXPECT_TRUE(loops.contains(outer, 2));
  EXPECT_FALSE(loops.contains(outer, 4));
  EXPECT_FALSE(loops.contains(outer, 5));
  EXPECT_TRUE(loops.isBackEdge(3, 1));
  EXPECT_FALSE(loops.isBackEdge(0, 1));
}

TEST(Loops, AreHeadedByTheirFirstEntry) {
  const Loops rotated(
      ControlFlow(kernel("bra TEST; BODY: neg.s32 r0, r0; TEST: @p0 bra BODY; ret;")));
  EXPECT_EQ(rotated.loops.at(0).header, 2);
  EXPECT_FALSE(rotated.loops.at(0).irreducible);
  const Loops twoEntries(ControlFlow(kernel("@p1 bra B; A: neg.s32 r0, r0; B: @p0 bra A; ret;")));
  EXPECT_EQ(twoEntries.loops.at(0).header, 1);
  EXPECT_TRUE(twoEntries.loops.at(0).irreducible);
}

TEST(Liveness, FollowsLoopsAndGuardedWrites) {
  const ir::Function function = kernel(R"(
      mov.u32 r0, 0; mov.u32 r3, 0;
      L: add.u32 r0, r0, r1; @p1 mov.u32 r2, r0; mov.u32 r3, r0; @p0 bra L;
      st.global.v2.u32 [d0], {r2, r3}; ret;)");
  const Liveness liveness(function, ControlFlow(function));
  EXPECT_THAT(namesIn(function, liveness.liveIn[1]),
              UnorderedElementsAre("p0", "p1", "r0", "r1", "r2", "d0"));
  EXPECT_THAT(namesIn(function, liveness.liveOut[1]),
              UnorderedElementsAre("p0", "p1", "r0", "r1", "r2", "r3", "d0"));
  EXPECT_THAT(namesIn(function, liveness.liveOut[2]), IsEmpty());
}

TEST(Liveness, KeepsRegisterResults) {
  const ir::Function function =
      test::parseKernel("ret;", ".func (.reg .b32 y) f(.reg .b32 x) { mov.b32 y, x; ret; }")
          .functions.front();
  const Liveness liveness(function, ControlFlow(function));
  EXPECT_THAT(namesIn(function, liveness.liveIn[0]), ElementsAre("x"));
  EXPECT_THAT(namesIn(function, liveness.liveOut[0]), ElementsAre("y"));
}

TEST(Definitions, KnowWhichRegistersAreWrittenOnce) {
  const ir::Function function = kernel("mov.u32 r0, 1; mov.u32 r1, r2; mov.u32 r0, r1; ret;");
  const Definitions definitions(function);
  EXPECT_FALSE(definitions.isSingle(registerNamed(function, "r0")));
  EXPECT_FALSE(definitions.isSingle(registerNamed(function, "r2")));
  EXPECT_EQ(definitions.only[registerNamed(function, "r1")].index, 1);
}

TEST(Polling, FindsTheLoopsThatMayWait) {
  struct Case {
    std::string body;
    bool polls;
  };
  // Each body is followed by a branch back to its start if r0 is 0.
  const std::vector<Case> cases = {
      {"ld.volatile.global.u32 r0, [d0];", true},
      {"ld.acquire.gpu.u32 r1, [d0]; and.b32 r0, r1, 4;", true},
      {"atom.shared.cas.b32 r0, [r3], 0, 1;", true},
      {"mov.u32 r1, %clock; sub.u32 r0, r1, r2;", true},
      {"mbarrier.test_wait.parity.shared.b64 p1, [r3], 0; @p1 mov.u32 r0, 1;", true},
      {"ld.volatile.u32 r1, [d0]; setp.eq.u32 p1, r1, 0; @p1 bra S; mov.u32 r0, 1; S:", true},
      {"ld.u32 r0, [d1]; ld.volatile.u32 r1, [d0]; st.local.u32 [d2], r1;", true},
      {"ld.volatile.u32 r1, [d0]; st.shared.u32 [r3], r1; bar.sync 0; ld.shared.u32 r0, [r3];",
       true},
      {"call (r0), f, ();", true},
      {".param .b32 got; call (got), f, (); ld.param.u32 r0, [got];", true},
      {"ld.global.cv.u32 r0, [d0];", true},
      {"membar.gl; ld.global.u32 r0, [d0];", true},
      {"ld.global.u32 r0, [d0];", false},
      {"atom.global.add.u32 r1, [d0], 1; ld.global.u32 r0, [d1];", false},
      {"ld.volatile.shared.u32 r1, [r3]; st.shared.u32 [r4], r1; ld.global.u32 r0, [d1];", false},
      {"call (r1), f, (); add.u32 r0, r0, 1;", false},
  };
  for (const Case& each : cases) {
    const ir::Function function = kernel(
        "ld.volatile.u32 r0, [d0]; L:" + each.body + "setp.eq.u32 p0, r0, 0; @p0 bra L; ret;",
        ".extern .func (.param .b32 y) f();");
    EXPECT_EQ(Polling(function, ControlFlow(function)).isPollingHeader[1], each.polls) << each.body;
  }
}

TEST(Polling, SparesAnInnerLoopThatOnlyUsesWhatTheOuterOneRead) {
  const ir::Function function = kernel(R"(
      mov.u32 r1, 0;
      OUTER: ld.volatile.u32 r0, [d0];
      INNER: add.u32 r1, r1, 1; setp.lt.u32 p0, r1, r0; @p0 bra INNER;
      @p1 bra OUTER;
      ret;)");
  EXPECT_THAT(Polling(function, ControlFlow(function)).isPollingHeader,
              ElementsAre(false, true, false, false, false));
}

TEST(Polling, CountsALoopThatOnlyACalleeCanEnd) {
  const ir::Function function = kernel("L: call f, (); bra L;", ".extern .func f();");
  EXPECT_TRUE(Polling(function, ControlFlow(function)).isPollingHeader[1]);
}

TEST(CallGraph, FindsCyclesAndWhatPointersCanReach) {
  const ir::Module module = test::parseKernel("call even, (); ret;", R"(
      .func leaf() { ret; }
      .func odd();
      .func even() { call odd, (); ret; }
      .func odd() { call even, (); call leaf, (); ret; }
      .func taken() { call leaf, (); ret; }
      .global .u64 table = taken;
      .func indirect() { .reg .b64 to; P: .callprototype _ (); call to, (), P; ret; })");
  enum : uint32_t { Leaf, Odd, Even, Taken, Indirect, Kernel };
  const CallGraph calls(module);
  EXPECT_THAT(calls.isRecursive, ElementsAre(false, true, true, false, false, false));
  EXPECT_THAT(calls.addressTaken, ElementsAre(Taken));
  EXPECT_THAT(calls.reachableFrom(Kernel), ElementsAre(Leaf, Odd, Even, Kernel));
  EXPECT_THAT(calls.calledFrom(Indirect), ElementsAre(Indirect));
  EXPECT_THAT(calls.reachableFrom(Indirect), ElementsAre(Leaf, Taken, Indirect));
}

/// Counts how often it is computed from `Source`.
template <typename Source>
struct Counted {
  explicit Counted(const Source&) { ++count; }
  static inline int count = 0;
};

TEST(Manager, RecomputesOnlyWhatAChangeInvalidates) {
  const ir::Function function = kernel("ret;");
  Manager manager(function);
  Counted<ControlFlow>::count = Counted<ir::Function>::count = 0;
  const auto countsAfter = [&](Preserved preserved) {
    manager.invalidate(preserved);
    manager.get<Counted<ControlFlow>>();
    manager.get<Counted<ir::Function>>();
    return std::pair(Counted<ControlFlow>::count, Counted<ir::Function>::count);
  };
  EXPECT_EQ(countsAfter(Preserved::Everything), std::pair(1, 1));
  EXPECT_EQ(countsAfter(Preserved::Everything), std::pair(1, 1));
  EXPECT_EQ(countsAfter(Preserved::ControlFlow), std::pair(1, 2));
  EXPECT_EQ(countsAfter(Preserved::Nothing), std::pair(2, 3));
}

TEST(Analyses, TakeAPathOfFiftyThousandBlocks) {
  constexpr uint32_t kBlocks = 50'000;
  std::string body = "mov.u32 r0, 0; L: ld.volatile.u32 r0, [d0]; setp.eq.u32 p0, r0, 0;";
  for (uint32_t i = 0; i < kBlocks; ++i) body += "@p0 bra END;\n";
  const ir::Function function = kernel(body + "bra L; END: ret;");
  Manager manager(function);
  EXPECT_TRUE(manager.get<Dominators>().dominates(1, kBlocks));
  EXPECT_EQ(manager.get<PostDominators>().immediate(1), kBlocks + 2);
  EXPECT_EQ(manager.get<Loops>().loops.at(0).blocks.size(), kBlocks + 1);
  EXPECT_TRUE(manager.get<Liveness>().liveOut[kBlocks][registerNamed(function, "d0")]);
  EXPECT_TRUE(manager.get<Polling>().isPollingHeader[1]);
}

}  // namespace
}  // namespace ocelot::analysis
