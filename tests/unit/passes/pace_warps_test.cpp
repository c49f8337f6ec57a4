#include <gtest/gtest.h>

#include "ocelot/transforms/passes.h"
#include "tests/unit/passes/support.h"

namespace ocelot::transforms {
namespace {

const std::string kStart = "mov.u32 r0, %tid.x; mov.u32 r1, %ntid.x; mov.u32 r2, %ctaid.x; ";
const std::string kBarrier = "bar.sync 0; ";
const std::string kStoreShared = "st.shared.u32 [r0], r1; ";
const std::string kLoadShared = "ld.shared.u32 r3, [r0]; ";
const std::string kStoreGlobal = "st.global.u32 [d0], r1; ";
const std::string kLoadGlobal = "ld.global.u32 r3, [d0]; ";
/// Where the pass should put a barrier.
const std::string kMark = "neg.s32 r7, r7; ";

/// Threads go round it different numbers of times, and some not at all.
std::string loopOf(const std::string& body) {
  return "setp.ge.u32 p0, r0, 900; @p0 bra END; LOOP: " + body +
         "add.u32 r0, r0, r1; setp.lt.u32 p0, r0, 900; @p0 bra LOOP; END: ";
}

/// Only threads whose register is below 40 go through it.
std::string onlyIf(const std::string& name, const std::string& body) {
  return "setp.ge.u32 p1, " + name + ", 40; @p1 bra JOIN; " + body + "JOIN: ";
}

/// For each barrier that the pass adds, whether the mark follows it.
std::vector<bool> addedBarriers(const std::string& body) {
  ir::Module module = test::parseKernel(kStart + body + "ret;", ".extern .func other();");
  ir::Function& kernel = module.functions.back();
  run(orderBlocks, module, kernel);
  const ir::Function before = kernel;
  run(paceWarps, module, kernel);
  std::vector<bool> added;
  for (size_t i = 0; i < kernel.blocks.size(); ++i) {
    const std::vector<ir::Instruction>& code = kernel.blocks[i].instructions;
    if (code.size() != before.blocks[i].instructions.size()) {
      added.push_back(code.at(0).does(ir::Synchronises) && code.at(1).opcode() == ir::Opcode::Neg);
    }
  }
  return added;
}

TEST(PaceWarps, HoldsWarpsBackAfterALoop) {
  for (const std::string& body : {
           kBarrier + loopOf(kStoreGlobal) + kMark + kLoadGlobal,
           kBarrier + loopOf(kStoreShared) + kMark + onlyIf("r0", kLoadShared),
           kBarrier + onlyIf("r0", loopOf(kStoreShared) + "not.b32 r4, r4;") + kMark + kLoadShared,
           kBarrier + onlyIf("r2", loopOf(kLoadShared) + kMark + kStoreShared),
           "TILE: " + kStoreShared + kBarrier + loopOf(kLoadShared) + kMark +
               "add.u32 r2, r2, 1; setp.lt.u32 p2, r2, 9; @p2 bra TILE;",
       }) {
    EXPECT_EQ(addedBarriers(body), std::vector<bool>{true}) << body;
  }
}

TEST(PaceWarps, LeavesKernelsThatNeedNone) {
  for (const std::string& body : {
           loopOf(kStoreGlobal) + kLoadGlobal,
           kBarrier + kStoreShared + kLoadShared,
           loopOf(kStoreShared) + kBarrier + kLoadShared,
           kBarrier + loopOf(kStoreShared) + kLoadGlobal,
           kBarrier + loopOf(kLoadGlobal) + kStoreGlobal + kStoreShared,
       }) {
    EXPECT_EQ(addedBarriers(body), std::vector<bool>{}) << body;
  }
}

TEST(PaceWarps, AddsNoneThatCouldHangOrPairWrongly) {
  const std::string race = loopOf(kStoreShared) + kLoadShared;
  for (const std::string& body : {
           kBarrier + onlyIf("r0", race) + kBarrier,
           onlyIf("r0", kBarrier) + race,
           "bar.sync 1, 64; " + race,
           kBarrier + "bar.arrive 1, 64; " + race,
           kBarrier + "call other; " + race,
           kBarrier +
               "WAIT: ld.volatile.shared.u32 r4, [r1]; setp.eq.u32 p2, r4, 0; @p2 bra WAIT;" + race,
       }) {
    EXPECT_EQ(addedBarriers(body), std::vector<bool>{}) << body;
  }
}

}  // namespace
}  // namespace ocelot::transforms
