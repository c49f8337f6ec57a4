#include "ocelot/analysis/divergence.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "ocelot/analysis/likely_strides.h"
#include "ocelot/parser/parser.h"

namespace ocelot::analysis {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// `%t` is `%tid.x`, `%n` and `%base` are parameters, and `%x` is a value that varies freely.
ir::Function kernelWith(const std::string& body) {
  return parser::parse(R"(.version 8.0
.target sm_80
.address_size 64
.entry k(.param .u32 n, .param .u64 base) {
  .reg .pred %p, %q; .reg .b32 %t, %n, %x, %a, %b, %r; .reg .b64 %base, %d, %e;
  mov.u32 %t, %tid.x; ld.param.u32 %n, [n]; ld.param.u64 %base, [base]; brev.b32 %x, %t;
)" + body + "\n  st.global.u32 [%base], %r; ret; }")
      .functions.front();
}

std::string shapeOf(const std::string& name, const std::string& body) {
  const ir::Function function = kernelWith(body);
  const auto found = std::ranges::find(function.registers, name, &ir::Register::name);
  return describe(Manager(function).get<Divergence>().shapeOf(found - function.registers.begin()));
}

struct Case {
  const char* body;
  const char* name;
  const char* shape;
};

void check(std::initializer_list<Case> cases) {
  for (const Case& each : cases) EXPECT_EQ(shapeOf(each.name, each.body), each.shape) << each.body;
}

TEST(Divergence, FollowsStridesThroughArithmetic) {
  check({
      {"mad.lo.s32 %r, %n, 7, %t;", "%r", "affine(1)"},
      {"shl.b32 %a, %t, 3; sub.s32 %r, %t, %a;", "%r", "affine(-7)"},
      {"add.s32 %a, %t, %n; sub.s32 %r, %a, %t;", "%r", "uniform"},
      {"mul.lo.s32 %r, %t, %n;", "%r", "varying"},
      {"ld.global.u32 %r, [%base];", "%r", "uniform"},
      {"ld.local.u32 %r, [%base];", "%r", "varying"},
      {"atom.global.add.u32 %r, [%base], 1;", "%r", "varying"},
      {"shfl.sync.idx.b32 %r, %x, 0, 31, -1;", "%r", "uniform"},
      {"shfl.sync.idx.b32 %r, %x, 0, 0x101f, -1;", "%r", "varying"},
  });
}

TEST(Divergence, TrustsOnlyConstantsAcrossAWholeBlock) {
  const auto isCommon = [](const std::string& body) {
    const ir::Function function = kernelWith(body);
    const ControlFlow flow(function);
    const Liveness liveness(function, flow);
    const Divergence divergence(function, flow, liveness, {.byRow = false, .isWholeBlock = true});
    const auto found = std::ranges::find(function.registers, "%r", &ir::Register::name);
    return divergence.shapeOf(found - function.registers.begin()).isUniform();
  };
  EXPECT_TRUE(isCommon("mov.u32 %a, %ctaid.x; mad.lo.s32 %r, %a, %n, 1;"));
  EXPECT_TRUE(isCommon("ld.global.nc.u32 %r, [%base];"));
  EXPECT_FALSE(isCommon("ld.global.u32 %r, [%base];"));
  EXPECT_FALSE(isCommon("shr.u32 %r, %t, 5;"));
  EXPECT_FALSE(isCommon("mov.u32 %r, %warpid;"));
  EXPECT_FALSE(isCommon("mov.u32 %r, %clock;"));
  EXPECT_FALSE(isCommon("vote.sync.ballot.b32 %r, %p, -1;"));
}

TEST(LikelyStrides, SeesThroughClampsQuotientsAndLoops) {
  const auto strideOf = [](const std::string& body) {
    const ir::Function function = kernelWith(body);
    Manager analyses(function);
    const auto found = std::ranges::find(function.registers, "%r", &ir::Register::name);
    return LikelyStrides(function, analyses.get<Divergence>().rules(), {})
        .of(found - function.registers.begin());
  };
  EXPECT_EQ(strideOf("sub.s32 %a, %t, 1; max.s32 %b, %a, 0; shl.b32 %r, %b, 2;"), 4);
  EXPECT_EQ(strideOf("div.u32 %r, %t, %n;"), 0);
  EXPECT_EQ(strideOf("div.u32 %a, %t, %n; rem.u32 %b, %t, %n; mad.lo.s32 %r, %a, %n, %b;"), 1);
  EXPECT_EQ(strideOf("mov.u32 %r, %t; L: add.s32 %r, %r, %n; setp.lt.u32 %p, %r, %x; @%p bra L;"),
            1);
  EXPECT_EQ(strideOf("and.b32 %r, %t, 7;"), std::nullopt);
  EXPECT_EQ(strideOf("mul.lo.s32 %r, %t, %n;"), std::nullopt);
  EXPECT_EQ(strideOf("setp.lt.u32 %p, %x, 9; selp.b32 %r, 1, %n, %p;"), std::nullopt);
}

TEST(Divergence, UsesTheAlignmentOfTheFirstLane) {
  check({
      {"shr.u32 %r, %t, 5;", "%r", "uniform"},
      {"shr.u32 %r, %t, 4;", "%r", "varying"},
      {"add.s32 %a, %t, 1; shr.u32 %r, %a, 5;", "%r", "varying"},
      {"and.b32 %r, %t, 31;", "%r", "affine(1)"},
      {"and.b32 %r, %t, 15;", "%r", "varying"},
      {"shl.b32 %a, %n, 8; or.b32 %r, %a, %t;", "%r", "affine(1)"},
      {"or.b32 %r, %n, %t;", "%r", "varying"},
      {"setp.lt.u32 %p, %t, 64;", "%p", "uniform"},
      {"setp.gt.u32 %p, %t, 31;", "%p", "uniform"},
      {"setp.gt.u32 %p, %t, 32;", "%p", "varying"},
  });
}

TEST(Divergence, KeepsAnIndexThatMayWrapApartFromItsOffset) {
  check({
      {"mad.wide.u32 %d, %t, 4, %base;", "%d", "affine(4)"},
      {"add.s32 %a, %t, %n; mad.wide.s32 %d, %a, 4, %base;", "%d", "indexed(4 * affine(1))"},
      {"cvt.u64.u32 %e, %x; shl.b64 %e, %e, 0; add.s64 %d, %e, %base;", "%d",
       "indexed(1 * varying)"},
      // The index is aligned in the first turn alone.
      {"mov.u32 %a, %t; loop: mul.wide.s32 %d, %a, 8; add.s32 %a, %a, %n;"
       "setp.lt.s32 %p, %a, 999; @%p bra loop;",
       "%d", "indexed(8 * affine(1))"},
  });
}

TEST(Divergence, SeesValuesThatWaitingLanesStillNeed) {
  const char* loop =
      "mov.u32 %a, 0; mov.u32 %r, 0; loop: add.s32 %a, %a, 1; add.s32 %r, %r, 2;"
      "setp.lt.u32 %p, %a, %x; @%p bra loop;";
  check({
      {loop, "%a", "uniform"},
      {loop, "%r", "varying"},
      {"setp.eq.u32 %p, %x, 0; mov.u32 %r, 1; @%p bra done; mov.u32 %r, 2; done:", "%r", "varying"},
      {"setp.eq.u32 %p, %n, 0; mov.u32 %r, 1; @%p bra done; mov.u32 %r, 2; done:", "%r", "uniform"},
      {"setp.eq.u32 %p, %x, 0; mov.u32 %r, 1; @%p mov.u32 %r, 2;", "%r", "varying"},
  });
}

std::vector<ir::BlockId> frontierOf(ir::BlockId block, const std::string& body) {
  const ir::Function function = kernelWith("setp.eq.u32 %p, %x, 0; " + body);
  Manager analyses(function);
  const auto frontier = analyses.get<Divergence>().frontiers().at(block);
  return {frontier.begin(), frontier.end()};
}

TEST(Frontiers, HoldTheOtherSideAndThenTheJoin) {
  const std::string diamond = "@%p bra other; mov.u32 %r, 1; bra join; other: mov.u32 %r, 2; join:";
  EXPECT_THAT(frontierOf(1, diamond), ElementsAre(2));
  EXPECT_THAT(frontierOf(2, diamond), ElementsAre(3));
  EXPECT_THAT(frontierOf(3, diamond), IsEmpty());
}

TEST(Frontiers, OmitLanesThatOnlyReturn) {
  EXPECT_THAT(frontierOf(1, "@%p bra leave; mov.u32 %r, 1; bra on; leave: ret; on:"), IsEmpty());
}

TEST(Frontiers, EndAtABarrier) {
  const std::string body = "@%p bra join; bar.sync 0; bra next; next: mov.u32 %r, 1; join:";
  EXPECT_THAT(frontierOf(1, body), ElementsAre(3));
  EXPECT_THAT(frontierOf(2, body), IsEmpty());
}

}  // namespace
}  // namespace ocelot::analysis
