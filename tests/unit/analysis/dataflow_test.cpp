#include <gmock/gmock.h>

#include <algorithm>

#include "ocelot/analysis/affine_addresses.h"
#include "ocelot/analysis/aliases.h"
#include "ocelot/analysis/control_dependence.h"
#include "ocelot/analysis/def_use.h"
#include "ocelot/analysis/divergence.h"
#include "ocelot/analysis/register_pressure.h"
#include "ocelot/parser/parser.h"

namespace ocelot::analysis {
namespace {

using Overlap = Aliases::Overlap;

/// A function with this body, whose first line is line 1, and its analyses.
struct Example {
  explicit Example(const std::string& body, const std::string& kind = ".entry")
      : module(parser::parse(
            ".version 8.0 .target sm_90 .address_size 64 .global .b8 g[64], h[64]; "
            ".shared .b8 s[64]; .extern .shared .b8 open1[]; .extern .shared .b8 open2[]; "
            ".extern .func (.param .b32 r) f(); " +
            kind +
            " k(.param .u64 in) { .reg .pred %p, %q; .reg .b16 %h; .reg .b32 %a, %b, %c; "
            ".reg .b64 %x, %y, %z; .local .b8 l[64]; .param .b32 out; " +
            body + " ret; }")) {}

  ir::RegisterId idOf(const std::string& name) const {
    return std::ranges::find(function.registers, name, &ir::Register::name) -
           function.registers.begin();
  }

  const ir::Module module;
  const ir::Function& function = module.functions.back();
  Manager analyses{function};
};

/// For each block, its edges as "0>1".
std::vector<std::string> dependences(const std::string& body) {
  std::vector<std::string> result;
  Example example(body);
  for (const auto& edges : example.analyses.get<ControlDependence>().dependsOn) {
    std::string& text = result.emplace_back();
    for (const auto [from, to] : edges) {
      text += (text.empty() ? "" : " ") + std::to_string(from) + ">" + std::to_string(to);
    }
  }
  return result;
}

TEST(ControlDependence, NamesOnlyTheNearestBranch) {
  EXPECT_THAT(dependences("@%p bra end; @%q bra skip; mov.b32 %a, 1; skip: mov.b32 %a, 2; end:"),
              testing::ElementsAre("", "0>1", "1>2", "0>1", ""));
}

TEST(ControlDependence, ALoopDependsOnItsOwnBranch) {
  EXPECT_THAT(dependences("mov.b32 %a, 0; top: @%p bra end; mov.b32 %a, 1; bra top; end:"),
              testing::ElementsAre("", "1>2", "1>2", ""));
}

TEST(ControlDependence, AGuardedExitIsABranchAndAnEndlessLoopIsNot) {
  EXPECT_THAT(dependences("@%p exit; mov.b32 %a, 1;"), testing::ElementsAre("", "0>1"));
  EXPECT_THAT(dependences("mov.b32 %a, 1; spin: bra spin;"), testing::Each(""));
}

RegisterPressure::Peak peakOf(const std::string& body) {
  return Example(body).analyses.get<RegisterPressure>().overall;
}

TEST(RegisterPressure, CountsWordsAndPredicatesApart) {
  EXPECT_EQ(peakOf("mov.b64 %x, 0; mov.b16 %h, 1; setp.eq.b16 %p, %h, 0; @%p st.u16 [%x], %h;"),
            (RegisterPressure::Peak{3, 1}));
}

TEST(RegisterPressure, AResultReusesItsSourceButNeedsRoomWhenUnread) {
  EXPECT_EQ(peakOf("mov.b32 %a, 1; add.u32 %b, %a, 1; st.u32 [g], %b;").words, 1);
  EXPECT_EQ(peakOf("mov.b32 %a, 1; mov.b64 %x, 2; st.u32 [g], %a;").words, 3);
}

TEST(RegisterPressure, AGuardedWriteAndALoopKeepValuesAlive) {
  const std::string start = "mov.b32 %a, 1; mov.b32 %b, 2; st.u32 [h], %b; ";
  EXPECT_EQ(peakOf("mov.b32 %b, 2; st.u32 [h], %b; mov.b32 %a, 3; st.u32 [g], %a;").words, 1);
  EXPECT_EQ(peakOf(start + "@%p mov.b32 %a, 3; st.u32 [g], %a;").words, 2);
  EXPECT_EQ(peakOf("top: st.u32 [g], %a; mov.b32 %b, 2; st.u32 [h], %b; @%p bra top;").words, 2);
}

TEST(DefUse, FollowsPhisAndGuardedWrites) {
  Example example(R"(mov.b32 %a, 1;
    top: st.u32 [g], %a;
    @%p mov.b32 %a, 3;
    st.u32 [g], %a;
    add.u32 %a, %b, 5;
    @%q bra top;
    st.u32 [g], %a;)");
  const auto& values = example.analyses.get<Values>();
  const auto& chains = example.analyses.get<DefUse>();
  // The code is one chain of blocks, so step n is on line n + 1.
  const auto access = [&](size_t step, size_t operand) {
    return values.accesses[values.steps[step].firstAccess + operand];
  };
  EXPECT_THAT(chains.usesOf(access(0, 0).written), testing::ElementsAre(1, 3));
  EXPECT_THAT(chains.usesOf(access(2, 0).written), testing::ElementsAre(3));
  EXPECT_THAT(chains.usesOf(access(4, 0).written), testing::ElementsAre(1, 3, 6));
  EXPECT_THAT(chains.usesOf(example.idOf("%q")), testing::ElementsAre(5));
  EXPECT_THAT(chains.usesOf(example.idOf("%a")), testing::IsEmpty());
  EXPECT_THAT(
      chains.definitionsOf(access(3, 1).read),
      testing::ElementsAre(access(0, 0).written, access(2, 0).written, access(4, 0).written));
  EXPECT_THAT(chains.definitionsOf(access(4, 1).read), testing::ElementsAre(example.idOf("%b")));
}

TEST(MemoryAccesses, ACopyHasTwo) {
  const Example example("ld.global.v2.u32 {%a, %b}, [%x]; cp.async.ca.shared.global [s], [%x], 4;");
  const MemoryAccesses accesses(example.function);
  ASSERT_EQ(accesses.all.size(), 3);
  EXPECT_EQ(accesses.all[0].bytes, 8);
  EXPECT_TRUE(accesses.all[1].writes && accesses.all[1].space == ir::Space::Shared);
  EXPECT_TRUE(!accesses.all[2].writes && accesses.all[2].space == ir::Space::Global);
}

TEST(Aliases, ComparesTheLastTwoAccesses) {
  const std::pair<const char*, Overlap> cases[] = {
      {"st.global.u32 [%x], 0; st.shared.u32 [%x], 0;", Overlap::Never},
      {"st.global.u32 [%x], 0; st.u32 [%y], 0;", Overlap::Maybe},
      {"st.shared::cluster.u32 [%a], 0; st.shared.u32 [s], 0;", Overlap::Maybe},
      {"st.global.u32 [g], 0; st.global.u32 [h], 0;", Overlap::Never},
      {"st.shared.u32 [open1], 0; st.shared.u32 [open2], 0;", Overlap::Maybe},
      {"ld.param.u64 %x, [in]; st.global.u32 [%x], 0; st.global.u32 [g], 0;", Overlap::Maybe},
      // Offsets from one value.
      {"add.u64 %y, %x, 8; st.u32 [%y+-4], 0; st.u32 [%x+4], 0;", Overlap::Exactly},
      {"sub.u64 %y, %x, 4; st.u32 [%y], 0; st.u32 [%x], 0;", Overlap::Never},
      {"st.u64 [%x], 0; st.u32 [%x+4], 0;", Overlap::Maybe},
      {"st.u32 [%x], 0; add.u64 %x, %x, 4; st.u32 [%x], 0;", Overlap::Never},
      {"st.u32 [%x], 0; @%p add.u64 %x, %x, 4; st.u32 [%x], 0;", Overlap::Maybe},
      {"add.u32 %b, %a, 0xfffffffc; st.shared.u32 [%b+4], 0; st.shared.u32 [%a], 0;",
       Overlap::Exactly},
      {"mov.u64 %x, g; st.global.u32 [%x+4], 0; st.global.u32 [g+4], 0;", Overlap::Exactly},
      // Pointers that stay in a variable, and pointers that may not.
      {"cvta.local.u64 %x, l; mad.wide.u32 %x, %a, 4, %x; st.u32 [%x], 0; st.global.u32 [%y], 0;",
       Overlap::Never},
      {"mov.u64 %x, g; top: add.u64 %x, %x, 4; @%p bra top; st.u32 [%x], 0; st.u32 [h], 0;",
       Overlap::Never},
      {"mov.u64 %x, g; @%p mov.u64 %x, h; st.u32 [%x], 0; st.u32 [h], 0;", Overlap::Maybe},
      {"mov.u64 %x, g; selp.b64 %x, %x, %y, %p; st.u32 [%x], 0; st.u32 [h], 0;", Overlap::Maybe},
      {"mov.u64 %x, g; sub.u64 %z, %y, %x; add.u64 %x, %x, %z; st.u32 [%x], 0; st.u32 [h], 0;",
       Overlap::Maybe},
      {"ld.global.u64 %x, [g]; st.u32 [%x], 0; st.u32 [h], 0;", Overlap::Maybe},
  };
  for (const auto& [body, expected] : cases) {
    Example example(body);
    const auto last = example.analyses.get<Aliases>().places.rbegin();
    EXPECT_EQ(Aliases::compare(example.module, last[0], last[1]), expected) << body;
    EXPECT_EQ(Aliases::compare(example.module, last[1], last[0]), expected) << body;
  }
}

TEST(AffineAddresses, GivesTheStrideInBytes) {
  struct Row {
    const char* index;
    std::optional<int64_t> stride;
    bool isProved;
  };
  const Row rows[] = {
      {"mov.u32 %b, %ctaid.x;", 0, true},
      {"mad.lo.u32 %b, %a, 3, %c;", 24, true},
      {"min.u32 %b, %a, %c;", 8, false},
      {"brev.b32 %b, %a;", std::nullopt, false},
  };
  for (const Row& row : rows) {
    Example example(std::string("mov.u32 %a, %tid.x; mov.u32 %c, %ntid.x; ") + row.index +
                    "mad.wide.u32 %y, %b, 8, %x; st.global.u64 [%y+16], 0;");
    const auto& address = example.analyses.get<AffineAddresses>().addresses.back();
    EXPECT_EQ(address.stride, row.stride) << row.index;
    EXPECT_EQ(address.isProved, row.isProved) << row.index;
  }
}

TEST(Divergence, OnlyAKernelsParametersAreUniform) {
  const auto isUniform = [](const std::string& body, const std::string& kind) {
    Example example(body, kind);
    return example.analyses.get<Divergence>().shapeOf(example.idOf("%a")).isUniform();
  };
  EXPECT_TRUE(isUniform("ld.param.u32 %a, [in];", ".entry"));
  EXPECT_FALSE(isUniform("ld.param.u32 %a, [in];", ".func"));
  EXPECT_FALSE(isUniform("call (out), f, (); ld.param.u32 %a, [out];", ".entry"));
}

}  // namespace
}  // namespace ocelot::analysis
