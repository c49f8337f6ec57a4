#include "ocelot/trace/observer.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>
#include <stdexcept>

#include "tests/unit/execution/harness.h"

namespace ocelot::test {
namespace {

using testing::ElementsAre;
using trace::InstructionEvent;

/// Writes a line for each event of the launch and of the instructions with the chosen spellings.
class Log : public trace::Observer {
 public:
  explicit Log(std::set<std::string> spellings) : spellings_(std::move(spellings)) {}

  void launchBegin(const trace::LaunchEvent& launch) override {
    lines.push_back(fmt::format("launch {} of {}", launch.name, launch.block[0]));
  }
  void launchEnd(const trace::LaunchEvent& /*launch*/) override { lines.emplace_back("end"); }
  void beforeInstruction(const InstructionEvent& event) override { add("before", event); }
  void afterInstruction(const InstructionEvent& event) override { add("after", event); }
  void barrierArrival(const InstructionEvent& event) override { add("arrival", event); }

  std::vector<std::string> lines;

 private:
  void add(const char* what, const InstructionEvent& event) {
    const std::string& text = event.instruction->mnemonic->text;
    if (!spellings_.contains(text)) return;
    lines.push_back(
        fmt::format("{} {} w{} {:x}/{:x}", what, text, event.warp, event.executing, event.active));
  }

  std::set<std::string> spellings_;
};

void observe(trace::Observer& observer, Job job) {
  job.observers = {&observer};
  run(Backend::Emulator, job);
}

TEST(Observer, SeesDivergenceGuardsAndReconvergence) {
  Log log({"bra", "neg.s32", "not.b32"});
  observe(log, {.body = R"(setp.lt.u32 %p0, %t, 4; setp.lt.u32 %p1, %t, 6; @%p0 bra JOIN;
                           @%p1 neg.s32 %v, %t;
                           JOIN: not.b32 %v, %v;)",
                .threads = 8});
  EXPECT_THAT(log.lines, ElementsAre("launch test of 8", "before bra w0 f/ff", "after bra w0 f/ff",
                                     "before neg.s32 w0 30/f0", "after neg.s32 w0 30/f0",
                                     "before not.b32 w0 ff/ff", "after not.b32 w0 ff/ff", "end"));
}

TEST(Observer, SeesTheEndOfALaunchThatALaterOneRefuses) {
  struct Refuser : trace::Observer {
    void launchBegin(const trace::LaunchEvent& /*launch*/) override { throw std::range_error(""); }
  } refuser;
  Log log({"bar.sync"});
  const Job job{.body = "bar.sync 0;", .threads = 1, .observers = {&log, &refuser}};
  EXPECT_THROW(run(Backend::Emulator, job), std::range_error);
  EXPECT_THAT(log.lines, ElementsAre("launch test of 1", "end"));
}

TEST(Observer, SeesEveryWarpArriveBeforeAnyPasses) {
  Log log({"bar.sync"});
  observe(log, {.body = "bar.sync 0;", .threads = 34});
  EXPECT_THAT(log.lines,
              ElementsAre("launch test of 34", "before bar.sync w0 ffffffff/ffffffff",
                          "arrival bar.sync w0 ffffffff/ffffffff", "before bar.sync w1 3/3",
                          "arrival bar.sync w1 3/3", "after bar.sync w0 ffffffff/ffffffff",
                          "after bar.sync w1 3/3", "end"));
}

TEST(Observer, ReadsRegistersOnBothSidesOfAnInstruction) {
  struct Reader : trace::Observer {
    void beforeInstruction(const InstructionEvent& event) override { read(event); }
    void afterInstruction(const InstructionEvent& event) override { read(event); }
    void read(const InstructionEvent& event) {
      if (event.instruction->opcode() != ir::Opcode::Shl) return;
      values.push_back(event.registers->read(event.instruction->operands[0].id, 3));
    }
    std::vector<uint64_t> values;
  } reader;
  observe(reader, {.body = "cvt.u64.u32 %rd1, %t; shl.b64 %rd1, %rd1, 40;"});
  EXPECT_THAT(reader.values, ElementsAre(3, uint64_t{3} << 40));
}

struct AccessLog : trace::Observer {
  void memoryAccess(const InstructionEvent& event, std::span<const trace::Access> seen) override {
    if (event.instruction->type() == ir::Type::U16) calls.emplace_back(seen.begin(), seen.end());
  }
  std::vector<std::vector<trace::Access>> calls;
};

TEST(Observer, SeesAWarpsAccessesAtOnceInTheirOwnSpace) {
  AccessLog log;
  observe(log, {.declarations = ".shared .u16 cells[32];",
                .body = R"(cvta.shared.u64 %rd1, cells; mad.wide.u32 %rd1, %t, 2, %rd1;
                           setp.ge.u32 %p0, %t, 30; @%p0 st.u16 [%rd1], 1;)"});
  ASSERT_EQ(log.calls.size(), 1);
  EXPECT_THAT(
      log.calls[0],
      ElementsAre(
          testing::FieldsAre(1024 + 60, 2, ir::Space::Shared, trace::AccessKind::Write, 30, 0),
          testing::FieldsAre(1024 + 62, 2, ir::Space::Shared, trace::AccessKind::Write, 31, 0)));
}

TEST(Observer, SeesAnAccessBeforeItFaults) {
  AccessLog log;
  EXPECT_THROW(observe(log, {.body = "mul.wide.u32 %rd1, %t, 2; ld.global.u16 %v, [%rd1];"}),
               executive::Fault);
  ASSERT_EQ(log.calls.size(), 1);
  EXPECT_EQ(log.calls[0].at(9).address, 18);
}

TEST(Observer, SeesTheSameScheduleEveryTime) {
  const Job contended{.body = R"(
      SPIN: atom.cas.b32 %r1, [%mem], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra SPIN;
      atom.exch.b32 %r1, [%mem], 0;)",
                      .threads = 40,
                      .blocks = 3,
                      .workers = 4};
  Log first({"atom.cas.b32", "atom.exch.b32"});
  Log second = first;
  observe(first, contended);
  observe(second, contended);
  EXPECT_GT(first.lines.size(), 2 * 120);
  EXPECT_EQ(first.lines, second.lines);
}

}  // namespace
}  // namespace ocelot::test
