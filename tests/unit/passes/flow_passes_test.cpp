#include "ocelot/transforms/flow_passes.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "hydrazine/error.h"
#include "ocelot/ir/printer.h"
#include "ocelot/ir/verifier.h"
#include "ocelot/parser/parser.h"
#include "ocelot/transforms/count_blocks.h"
#include "ocelot/transforms/link.h"
#include "tests/unit/passes/examples.h"
#include "tests/unit/passes/execution.h"
#include "tests/unit/passes/support.h"

namespace ocelot::transforms {
namespace {

using test::check;
using test::runKernel;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view kStoreResult =
    "ld.param.u64 d0, [out]; mov.u32 r1, %tid.x; mad.wide.u32 d0, r1, 4, d0;"
    "st.global.u32 [d0], r0; ret;";

/// By way of the printer and the parser.
ir::Module transformed(const Pass& pass, ir::Module module) {
  for (ir::Function& function : module.functions) run(pass, module, function);
  ir::verify(module);
  return parser::parse(ir::print(module));
}

size_t countOf(const ir::Module& module, std::string_view mnemonicStart) {
  size_t count = 0;
  for (const ir::BasicBlock& block : module.functions.back().blocks) {
    count += std::ranges::count_if(block.instructions, [&](const ir::Instruction& each) {
      return each.mnemonic->text.starts_with(mnemonicStart);
    });
  }
  return count;
}

TEST(UnrollLoops, Examples) {
  const auto loop = [](const char* start, const char* body, const char* bound) {
    return fmt::format("{} L: {} add.s32 r0, r0, 1; setp.lt.s32 p0, r0, {}; @p0 bra L; ret;", start,
                       body, bound);
  };
  const char* zero = "mov.u32 r0, 0;";
  check(
      unrollLoops(2, 12),
      {
          {"a few turns are unrolled whole, with their barrier", loop(zero, "bar.sync 0;", "2"),
           "mov.u32 r0, 0; B1: bar.sync 0; add.s32 r0, r0, 1; setp.lt.s32 p0, r0, 2; "
           "B2: bar.sync 0; add.s32 r0, r0, 1; setp.lt.s32 p0, r0, 2; B3: ret;"},
          {"of many turns, the copy that has the last keeps its test", loop(zero, "", "101"),
           "mov.u32 r0, 0; B1: add.s32 r0, r0, 1; setp.lt.s32 p0, r0, 101; @!p0 bra B3; "
           "B2: add.s32 r0, r0, 1; setp.lt.s32 p0, r0, 101; bra B1; B3: ret;"},
          {"an unknown number leaves a remainder", loop(zero, "", "r1"),
           "mov.u32 r0, 0; B1: add.s32 t0, r0, 1; sub.s32 t1, r1, t0; setp.gt.u32 t2, t1, 1; "
           "setp.lt.and.s32 t3, t0, r1, t2; @!t3 bra B4; "
           "B2: add.s32 r0, r0, 1; setp.lt.s32 p0, r0, r1; "
           "B3: add.s32 r0, r0, 1; setp.lt.s32 p0, r0, r1; bra B1; "
           "B4: add.s32 r0, r0, 1; setp.lt.s32 p0, r0, r1; @p0 bra B4; B5: ret;"},
          {"but not with a barrier", loop(zero, "bar.sync 0;", "r1")},
          {"nor with a shuffle", loop(zero, "shfl.sync.idx.b32 r2, r2, 0, 31, -1;", "r1")},
          {"nor with a volatile access", loop(zero, "st.volatile.shared.u32 [r3], r0;", "r1")},
          {"nounroll", loop(zero, ".pragma \"nounroll\";", "2")},
          {"too large",
           loop(zero, "not.b32 r2, r2; not.b32 r3, r3; not.b32 r4, r4; not.b32 r5, r5;", "9")},
          {"the bound moves", loop(zero, "shr.u32 r1, r1, 1;", "r1")},
          {"the counter is also written under a guard", loop(zero, "@p1 add.s32 r0, r0, 1;", "2")},
          {"or in some turns", loop(zero, "@p1 bra M; add.s32 r0, r0, 1; M:", "2")},
      });
}

TEST(UnrollLoops, TakesNestsFromTheInside) {
  const ir::Module module = transformed(unrollLoops(), test::parseKernel(R"(
      mov.u32 r0, 0;
      OUTER: mov.u32 r1, 3;
      INNER: popc.b32 r2, r2; sub.s32 r3, r1, 1; mov.b32 r1, r3; setp.eq.s32 p0, r3, 0; @!p0 bra INNER;
      add.s32 r0, r0, 2; setp.le.u32 p0, r0, 6; @p0 bra OUTER;)"));
  EXPECT_EQ(countOf(module, "popc"), 12);
  EXPECT_EQ(countOf(module, "bra"), 0);
}

TEST(UnrollLoops, MarksItsLoopsWherePtxHasPragmas) {
  ir::Module module = test::parseKernel("L: add.s32 r0, r0, 1; setp.lt.s32 p0, r0, r1; @p0 bra L;");
  const auto isMarked = [&] {
    ir::Function kernel = module.functions.back();
    run(unrollLoops(), module, kernel);
    return ir::print(module, kernel).find("nounroll") != std::string::npos;
  };
  EXPECT_TRUE(isMarked());
  module.versionMajor = 1;
  EXPECT_FALSE(isMarked());
}

// A second exit ends every loop, so any comparison will do, even one that the counter wraps past.
TEST(UnrollLoops, KeepsTheTurnsOfAnyCounter) {
  std::mt19937 random(5);
  const auto oneOf = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[random() % choices.size()];
  };
  size_t unrolled = 0;
  for (int round = 0; round < 400; ++round) {
    const int64_t near = std::array{0, 0, 0x8000, 0xffff}[random() % 4];
    const auto value = [&] { return (near + random() % 24 - 12) & 0xffff; };
    const std::string step = fmt::format("add.s16 h0, h0, {};", oneOf({"1", "2", "3", "-1", "-3"}));
    const std::string exit = fmt::format(
        "setp.{}.{}16 p0, {}; @{}p0 bra END;", oneOf({"lt", "le", "gt", "ge", "ne", "eq"}),
        oneOf({"s", "u"}), oneOf({"h0, h1", "h1, h0"}), oneOf({"", "!"}));
    const bool stepsFirst = random() % 2 != 0;
    const std::string body = fmt::format(
        R"(mov.u32 r0, 1; mov.u32 r2, 0; mov.u16 h0, {}; mov.u16 h1, {};
           cvt.u16.u32 h2, %tid.x; {}
           L: cvt.u32.u16 r3, h0; mad.lo.u32 r0, r0, 31, r3; {} {}
           mad.lo.u32 r2, r2, 1, 1; setp.lt.u32 p1, r2, 40; @p1 bra L;
           END: {})",
        value(), value(), oneOf({"", "", "add.s16 h0, h0, h2;", "sub.s16 h1, h1, h2;"}),
        stepsFirst ? step : exit, stepsFirst ? exit : step, kStoreResult);
    const ir::Module before = test::parseKernel(body);
    const ir::Module after = transformed(unrollLoops(2 + round % 4, 48), before);
    unrolled += countOf(after, "cvt.u32") > 1;
    ASSERT_EQ(runKernel(after, false), runKernel(before, false)) << body;
  }
  EXPECT_GT(unrolled, 100);
}

TEST(PredicateToSelect, Guards) {
  check(
      predicateToSelect,
      {
          {"arithmetic", "@p0 add.rn.f32 f0, f1, f2; @!p0 neg.s64 d0, d0; ret;",
           "add.rn.f32 t0, f1, f2; selp.b32 f0, t0, f0, p0; "
           "neg.s64 t1, d0; selp.b64 d0, d0, t1, p0; ret;"},
          {"a copy needs no temporary", "@p0 mov.u16 h0, 7; ret;", "selp.b16 h0, 7, h0, p0; ret;"},
          {"the guard itself is written last", "@p0 setp.lt.s32 p0|p1, r0, r1; ret;",
           "setp.lt.s32 t0|t1, r0, r1; "
           "not.pred t2, p0; and.pred t3, t1, p0; and.pred t4, p1, t2; or.pred p1, t3, t4; "
           "not.pred t5, p0; and.pred t6, t0, p0; and.pred t7, p0, t5; or.pred p0, t6, t7; ret;"},
          {"effects, the carry flag and clocks stay guarded",
           "@p0 ld.global.u32 r0, [d0]; @p0 st.global.u32 [d0], r0; @p0 activemask.b32 r0; "
           "@p0 add.cc.u32 r0, r0, r1; @p0 mov.u32 r0, %clock; @p0 bar.sync 0; @p0 ret; ret;"},
      });
}

TEST(PredicateToSelect, Branches) {
  std::string many;
  for (int i = 0; i < 9; ++i) many += "not.b32 r0, r0; ";
  check(predicateToSelect,
        {
            {"what only the arm uses is not selected",
             "@p0 bra J; not.b32 r1, r2; add.s32 r0, r0, r1; J: ret;",
             "not.b32 r1, r2; add.s32 t0, r0, r1; selp.b32 r0, r0, t0, p0; B1: ret;"},
            {"two arms",
             "@p0 bra E; mov.b32 r0, 1; bra J; E: mov.b32 r0, 2; J: st.global.u32 [d0], r0; ret;",
             "selp.b32 r0, r0, 1, p0; selp.b32 r0, 2, r0, p0; B1: st.global.u32 [d0], r0; ret;"},
            {"a load", "@p0 bra J; ld.global.u32 r0, [d0]; J: ret;"},
            {"a vote", "@p0 bra J; activemask.b32 r0; J: ret;"},
            {"a long arm", "@p0 bra J; " + many + "J: ret;"},
            {"an arm that writes the condition",
             "@p0 bra J; not.pred p0, p1; not.b32 r0, r0; J: ret;"},
            {"an arm with a second entrance",
             "@p1 bra A; st.global.u32 [d0], r0; @p0 bra J; A: not.b32 r0, r0; J: ret;"},
        });
}

/// Applies the rules of structured flow to sets of edges, one at a time and in any order.
bool isStructured(const ir::Function& function) {
  const analysis::ControlFlow flow(function);
  std::map<ir::BlockId, std::set<ir::BlockId>> graph;
  for (const ir::BlockId id : flow.reversePostOrder) {
    graph[id].insert(flow.successors[id].begin(), flow.successors[id].end());
  }
  const auto simplify = [&] {
    std::map<ir::BlockId, int> entrances = {{0, 1}};
    for (const auto& [id, targets] : graph) {
      for (const ir::BlockId target : targets) ++entrances[target];
    }
    for (auto& [id, targets] : graph) {
      if (targets.size() <= 2 && targets.erase(id) != 0) return true;
      for (const ir::BlockId next : targets) {
        if (next == id || entrances[next] != 1 || (targets.size() > 1 && graph[next].size() > 1)) {
          continue;
        }
        // A block with one way in, and either that or its way out is not a choice.
        targets.merge(graph.extract(next).mapped());
        targets.erase(ir::BlockId{next});
        return true;
      }
    }
    return false;
  };
  while (simplify()) {
  }
  return graph.size() == 1 && graph[0].empty();
}

TEST(StructureControlFlow, Examples) {
  check(structureControlFlow,
        {
            {"nested choices and loops stay",
             "@p0 bra END; L: @p1 bra E; not.b32 r0, r0; bra J; E: not.b32 r1, r1; "
             "J: @p2 bra X; not.b32 r2, r2; bra L; X: bar.sync 0; END: ret;"},
            {"an early return becomes a statement",
             "@p0 bra J; @p1 bra END; not.b32 r0, r0; J: bar.sync 0; END: ret;",
             "@p0 bra B3; B1: @p1 ret; B2: not.b32 r0, r0; B3: bar.sync 0; B4: ret;"},
            {"a short-circuit condition",
             "@p0 bra A; @p1 bra J; A: bar.sync 0; J: not.b32 r0, r0; ret;",
             "selp.b32 t0, 2, 1, p0; B1: setp.ne.b32 t1, t0, 1; @t1 bra B3; "
             "B2: selp.b32 t0, 3, 2, p1; B3: setp.ne.b32 t2, t0, 2; @t2 bra B5; "
             "B4: bar.sync 0; B5: not.b32 r0, r0; ret;"},
        });
}

TEST(StructureControlFlow, AnyFlowBecomesStructuredWithoutCopies) {
  std::mt19937 random(7);
  int unstructured = 0;
  for (int round = 0; round < 150; ++round) {
    const unsigned blocks = 1 + round % 25;
    // The lanes that run each block together go into the result, but not into the path.
    std::string body = test::RandomControlFlow(random, blocks).body();
    const std::string count = "add.u32 r1, r1, 1;";
    for (size_t at = 0; (at = body.find(count, at)) != body.npos;) {
      at += count.size();
      body.insert(at, "activemask.b32 r3; mad.lo.u32 r4, r4, 33, r3;");
    }
    body.insert(body.find("st.global"), "xor.b32 r0, r0, r4;");
    const ir::Module before = test::parseKernel("mov.u32 r4, 0;" + body);
    const ir::Module after = transformed(structureControlFlow, before);
    unstructured += !isStructured(before.functions.back());
    ASSERT_TRUE(isStructured(after.functions.back())) << body;
    ASSERT_LE(countOf(after, "activemask"), blocks) << body;
    ASSERT_LE(countOf(after, ""), 3 * countOf(before, "")) << body;
    ASSERT_EQ(runKernel(after, false), runKernel(before, false)) << body;
  }
  EXPECT_GT(unstructured, 50);
}

TEST(EliminateBarriers, Examples) {
  const std::string load = "ld.shared.u32 r0, [r1]; ";
  const std::string store = "st.shared.u32 [r2], r0; ";
  const std::string bar = "bar.sync 0; ";
  const std::string out = "st.global.u32 [d0], r0; ";
  const std::string byThread = "mov.u32 r3, %tid.x; setp.lt.u32 p0, r3, 32; ";
  const std::string byBlock = "mov.u32 r3, %ctaid.x; setp.lt.u32 p0, r3, 32; ";
  check(
      eliminateBarriers,
      {
          {"first and last", bar + store + bar + load + bar + "ret;", store + bar + load + "ret;"},
          {"between reads", load + bar + load, load + load + "ret;"},
          {"between spaces", store + bar + out, store + out + "ret;"},
          {"one of two in a row", store + bar + bar + load, store + bar + load + "ret;"},
          {"one of two with private work between",
           store + bar + "st.local.u32 [d1], r0; " + bar + load,
           store + "st.local.u32 [d1], r0; " + bar + load + "ret;"},
          {"under a branch that a block takes as one", byBlock + "@p0 bra J; " + bar + "J: ret;",
           byBlock + "@p0 bra B2; B1: B2: ret;"},
          {"a write, then a read", store + bar + load},
          {"a read, then a write", load + bar + store},
          {"two writes", out + bar + out},
          {"a generic address", store + bar + "ld.u32 r0, [d0];"},
          {"around a loop", byBlock + "L: " + store + bar + load + bar + "@p0 bra L;"},
          {"before an atomic flag", store + bar + "red.global.add.u32 [d0], 1;"},
          {"after a wait", "ld.acquire.gpu.u32 r0, [d0]; " + bar + load},
          {"before lanes are counted", bar + "activemask.b32 r0;"},
          {"before a clock", bar + "mov.u32 r0, %clock;"},
          {"a reduction", "bar.red.popc.u32 r0, 0, p1;"},
          {"for some threads", "bar.sync 1, 64;"},
          {"two that pair with each other",
           byThread + "@p0 bra E; " + store + bar + "ret; E: " + bar + load},
          {"for threads that have left",
           byThread + "@p0 bra E; " + store + "ret; E: " + bar + load},
          {"under a value that such a branch has set",
           byThread +
               "mov.u32 r4, 0; @p0 bra J; mov.u32 r4, 1; J: setp.eq.u32 p1, r4, 0; "
               "@p1 bra K; " +
               bar + "K: ret;"},
          {"with a call", bar + "call f;", "", ".func f() { bar.sync 0; }"},
      });
}

unsigned wordsOfRegisters(const ir::Function& function) {
  unsigned words = 0;
  for (const ir::Register& each : function.registers) {
    if (each.type != ir::Type::Pred) words += (ir::bitsOf(each.type) + 31) / 32;
  }
  return words;
}

TEST(LinearScan, Examples) {
  check(linearScan(2),
        {
            {"a result takes the place of a source",
             "mov.u32 r0, 1; cvt.rn.f32.u32 f0, r0; mov.u32 r1, 2; st.shared.f32 [r1], f0; ret;",
             "mov.u32 %r0, 1; cvt.rn.f32.u32 %r0, %r0; mov.u32 %r1, 2; st.shared.f32 [%r1], %r0; "
             "ret;"},
            {"a guarded write keeps the old value",
             "mov.u32 r0, 1; mov.u32 r1, 2; mov.u32 r2, 3; @p0 not.b32 r0, r1; "
             "st.shared.u32 [r0], r2; ret;",
             "mov.u32 %r0, 1; st.local.b32 [v0], %r0; mov.u32 %r0, 2; st.local.b32 [v0+4], %r0; "
             "mov.u32 %r0, 3; st.local.b32 [v0+8], %r0; "
             "ld.local.b32 %r0, [v0]; ld.local.b32 %r1, [v0+4]; @%p0 not.b32 %r0, %r1; "
             "st.local.b32 [v0], %r0; "
             "ld.local.b32 %r0, [v0]; ld.local.b32 %r1, [v0+8]; st.shared.u32 [%r0], %r1; ret;"},
        });
}

TEST(LinearScan, RefusesALimitThatOneInstructionExceeds) {
  const ir::Module module = test::parseKernel("mad.lo.s64 d0, d1, d2, d3;");
  EXPECT_THAT([&] { transformed(linearScan(5), module); },
              ThrowsMessage<hydrazine::Error>(HasSubstr("for k, whose instructions alone need 6")));
  EXPECT_EQ(wordsOfRegisters(transformed(linearScan(6), module).functions.back()), 6);
}

TEST(LinearScan, KeepsTheLimitAndTheResults) {
  std::mt19937 random(11);
  for (unsigned limit = 10; limit < 70; ++limit) {
    // Values of three widths that live through all of the flow, and carries between spills.
    std::string start = ".reg .b32 a<12>; .reg .b64 b<12>; .reg .b16 c<12>; mov.u32 r5, %tid.x;";
    std::string end;
    for (unsigned i = 0; i < 12; ++i) {
      start += fmt::format(
          "mad.lo.u32 a{0}, r5, {0}, -7; mul.wide.u32 b{0}, a{0}, a{0}; cvt.u16.u32 c{0}, a{0};",
          i);
      end += fmt::format(
          "mov.b64 {{r5, r6}}, b{0}; add.cc.u32 r0, r0, r5; addc.u32 r0, r0, r6; "
          "setp.lt.s32 p2, r0, 0; @p2 cvt.u32.u16 a{0}, c{0}; xor.b32 r0, r0, a{0};",
          i);
    }
    std::string body = test::RandomControlFlow(random, 8).body();
    body.insert(body.find("ld.param"), end);
    const ir::Module before = test::parseKernel(start + body);
    const ir::Module after = transformed(linearScan(limit), before);
    ASSERT_LE(wordsOfRegisters(after.functions.back()), limit);
    ASSERT_EQ(runKernel(after, false), runKernel(before, false)) << limit << body;
    if (limit < 48 || limit > 60) {
      ASSERT_EQ(countOf(after, "st.local") != 0, limit < 48) << limit;
    }
  }
}

TEST(CountBlocks, CountsEachBlockOnceAndSaysWhichItIs) {
  ir::Module module =
      test::parseKernel("@p0 bra L; .loc 1 7 1\n not.b32 r0, r0; L: ret;", ".file 1 \"a b.cu\"\n");
  countBlocks(module);
  countBlocks(module);
  EXPECT_EQ(test::listing(module, module.functions.back()),
            "red.global.add.u64 [__ocelot_block_counts], 1; @p0 bra B2; "
            "B1: red.global.add.u64 [__ocelot_block_counts+8], 1; not.b32 r0, r0; "
            "B2: red.global.add.u64 [__ocelot_block_counts+16], 1; ret;");
  const auto counters = findBlockCounters(parser::parse(ir::print(module)));
  ASSERT_EQ(counters.size(), 1);
  const CountedFunction expected{
      "k", {{0, "", "", 0, 8, 1}, {1, "", "a b.cu", 7, 9, 1}, {2, "L", "a b.cu", 7, 9, 1}}};
  EXPECT_EQ(counters[0].functions, std::vector{expected});
}

TEST(CountBlocks, SurvivesLinking) {
  std::vector<ir::Module> modules = {test::parseKernel("ret;"), test::parseKernel("@p0 ret; ret;")};
  modules[1].functions.back().name = "other";
  std::ranges::for_each(modules, countBlocks);
  const auto counters = findBlockCounters(link(std::move(modules)));
  ASSERT_EQ(counters.size(), 2);
  EXPECT_NE(counters[0].variable, counters[1].variable);
  EXPECT_EQ(counters[1].functions.at(0).blocks.size(), 2);
}

TEST(CountBlocks, ReadsVersion1AndRefusesWhatItCannotRead) {
  const auto read = [](std::string_view text) {
    ir::Module module = test::parseKernel(
        "ret;", ".global .u64 __ocelot_block_counts[1]; .global .b8 __ocelot_block_names[99];");
    module.variables.back().initializer.assign(text.begin(), text.end());
    return findBlockCounters(module).at(0).functions;
  };
  const CountedFunction expected{"f", {{0, "L", "a.cu", 3, 12, 5}}};
  EXPECT_EQ(read("ocelot blocks 1\nfunction\tf\nfile\ta.cu\nblock\tL\t3\t12\t5\n"),
            std::vector{expected});
  for (const char* text :
       {"", "ocelot blocks 2\nfunction\tf\nblock\tL\t3\t12\t5\n", "ocelot blocks 1\nfunction\tf\n",
        "ocelot blocks 1\nblock\tL\t3\t12\t5\n",
        "ocelot blocks 1\nfunction\tf\nblock\tL\tx\t12\t5\n"}) {
    EXPECT_THROW(read(text), hydrazine::Error) << text;
  }
}

}  // namespace
}  // namespace ocelot::transforms
