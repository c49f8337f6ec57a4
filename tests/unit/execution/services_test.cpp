#include <array>
#include <bit>

#include "ocelot/executive/device_heap.h"
#include "tests/unit/execution/harness.h"

namespace ocelot::test {
namespace {

const std::string kHeap = R"(
  .extern .func (.param .u64 r) malloc(.param .u64 n);
  .extern .func free(.param .u64 p);
)";

const std::vector<ResultCase> kRegisters = {
    {"SaturatingHalfSum",
     {.body = "mov.b16 %h0, 0x3a00; add.sat.f16 %h1, %h0, %h0; cvt.u32.u16 %v, %h1;"},
     [](uint32_t) { return 0x3c00U; }},
    {"HalfSquaredInAScope",
     {.body = R"(
        .reg .f16 %half; .reg .f32 %f<2>; mov.b16 %half, 0x3c00; mov.b16 %h0, 0x3c00;
        { .reg .f16 x; mul.f16 x, %half, %half; cvt.f32.f16 %f0, x; }
        { .reg .b16 x; mul.f16 x, %h0, %h0; cvt.f32.f16 %f1, x; }
        and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, 0; selp.b32 %v, %f0, %f1, %p0;)"},
     [](uint32_t) { return std::bit_cast<uint32_t>(1.0F); }},
    {"LaneRegisters",
     {.body = R"(
        mov.u32 %r1, %lanemask_lt; mov.u32 %r2, %lanemask_ge; mov.u32 %r3, %laneid;
        popc.b32 %r1, %r1; popc.b32 %r2, %r2;
        mad.lo.u32 %v, %r1, 100, %r2; mad.lo.u32 %v, %v, 100, %r3;)",
      .threads = 70},
     [](uint32_t t) { return t % 32 * 10001 + (32 - t % 32) * 100; }},
    {"ConversionsOfSpecialRegisters",
     {.body = R"(
        cvt.u64.u32 %rd1, %tid.x; cvt.u32.u16 %r1, %ntid.x; mov.u16 %h0, %ctaid.x;
        cvt.u32.u64 %v, %rd1; cvt.u32.u16 %r2, %h0; mad.lo.u32 %v, %r1, %r2, %v;)",
      .threads = 50,
      .blocks = 3},
     [](uint32_t index) { return index; }},
};

const std::vector<ResultCase> kMemory = {
    {"OneGenericAccessToThreeSpaces",
     {.declarations = ".shared .align 16 .b8 cells[512];", .body = R"(
        .local .align 16 .b8 own[32];
        cvta.shared.u64 %rd1, cells; cvta.local.u64 %rd2, own; rem.u32 %r1, %t, 3;
        setp.eq.u32 %p0, %r1, 0; setp.eq.u32 %p1, %r1, 1; selp.b64 %rd3, %rd1, %mem, %p0;
        mad.wide.u32 %rd3, %t, 16, %rd3; @%p1 add.u64 %rd3, %rd2, 16;
        st.v4.u32 [%rd3], {1, %t, 0x80ff0000, 7}; ld.v2.u64 {%rd4, %rd5}, [%rd3];
        ld.s8 %rd6, [%rd3+11];
        add.u64 %rd4, %rd4, %rd5; add.u64 %rd4, %rd4, %rd6; mov.b64 {%r2, %v}, %rd4;
        isspacep.local %p2, %rd3; @%p2 add.u32 %v, %v, 1000;)"},
     [](uint32_t t) { return t + 7 + (t % 3 == 1 ? 1000 : 0); }},
    {"ReversedAndStridedWarps",
     {.body = R"(
        mad.wide.s32 %rd1, %t, -4, %mem; st.global.u32 [%rd1+252], %t; bar.sync 0;
        and.b32 %r1, %t, 31; mad.wide.u32 %rd2, %r1, 8, %mem; ld.global.u32 %v, [%rd2];)",
      .threads = 64},
     [](uint32_t t) { return 63 - t % 32 * 2; }},
    {"ConstantsByLane",
     {.declarations = ".const .u16 primes[4] = {2, 3, 5, 7};", .body = R"(
        and.b32 %r1, %t, 3; mov.u64 %rd1, primes; mad.wide.u32 %rd1, %r1, 2, %rd1;
        ld.const.u16 %v, [%rd1]; cvta.const.u64 %rd2, %rd1; ld.u16 %r2, [%rd2];
        mul.lo.u32 %v, %v, %r2;)"},
     [](uint32_t t) { return std::array{4U, 9U, 25U, 49U}[t % 4]; }},
    {"AtomicsGoInLaneOrder",
     {.body = "atom.global.add.u32 %v, [%mem], %t;"},
     [](uint32_t t) { return t * (t - 1) / 2; }},
    {"GenericAtomicInLocalMemory",
     {.body = R"(
        .local .u64 own; st.local.v2.u32 [own], {-1, %t}; cvta.local.u64 %rd1, own;
        atom.add.u64 %rd2, [%rd1], 1; ld.local.u32 %v, [own+4];)"},
     [](uint32_t t) { return t + 1; }},
    {"HeapRunsOutAndRecovers",
     {.declarations = kHeap,
      .body = R"(
        mov.u64 %rd1, 3000000; mov.u64 %rd2, 7000000;
        call (%rd3), malloc, (%rd1); call (%rd4), malloc, (%rd1); call (%rd5), malloc, (%rd1);
        st.u8 [%rd4+2999999], 1;
        call free, (%rd3); call free, (%rd4); call free, (%rd5); call (%rd6), malloc, (%rd2);
        setp.eq.u64 %p0, %rd5, 0; setp.ne.and.u64 %p0, %rd6, 0, %p0; selp.u32 %v, 1, 0, %p0;)",
      .threads = 1},
     [](uint32_t) { return 1U; }},
    {"AbsurdMallocIsNull",
     {.declarations = kHeap, .body = R"(
        mov.u64 %rd1, -3; call (%rd2), malloc, (%rd1);
        setp.eq.u64 %p0, %rd2, 0; selp.u32 %v, 1, 0, %p0;)"},
     [](uint32_t) { return 1U; }},
};

const std::string kTile = ".shared .align 16 .u32 tile[64]; .shared .align 8 .b64 full;";

const std::vector<ResultCase> kCopies = {
    {"IgnoredSourceIsNotRead",
     {.declarations = kTile, .body = R"(
        st.global.u32 [%mem], 9; mov.u32 %r1, tile; mad.lo.u32 %r1, %t, 4, %r1;
        st.shared.u32 [%r1], 1; setp.lt.u32 %p0, %t, 8; selp.b64 %rd1, 0, %mem, %p0;
        cp.async.ca.shared.global [%r1], [%rd1], 4, %p0; cp.async.wait_all;
        ld.shared.u32 %v, [%r1];)"},
     [](uint32_t t) { return t < 8 ? 0U : 9U; }},
    {"BulkCopyCompletesAPhase",
     {.declarations = kTile,
      .body = R"(
        mad.wide.u32 %rd1, %t, 4, %mem; mul.lo.u32 %r1, %t, 7; st.global.u32 [%rd1], %r1;
        setp.eq.u32 %p0, %t, 63; @%p0 mbarrier.init.shared.b64 [full], 1;
        fence.proxy.async; bar.sync 0;
        @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [full], 256;
        @%p0 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes
            [tile], [%mem], 256, [full];
      WAIT:
        mbarrier.try_wait.parity.shared.b64 %p1, [full], 0; @!%p1 bra WAIT;
        mov.u32 %r2, tile; mad.lo.s32 %r2, %t, -4, %r2; ld.shared.u32 %v, [%r2+252];)",
      .threads = 64},
     [](uint32_t t) { return (63 - t) * 7; }},
    {"PhaseWaitsForItsBytes",
     {.declarations = kTile,
      .body = R"(
        mbarrier.init.shared.b64 [full], 1; mbarrier.expect_tx.shared.b64 [full], 48;
        mbarrier.arrive.shared.b64 %rd1, [full]; mbarrier.complete_tx.shared.b64 [full], 16;
        mbarrier.test_wait.shared.b64 %p0, [full], %rd1; mbarrier.complete_tx.shared.b64 [full], 32;
        mbarrier.test_wait.shared.b64 %p1, [full], %rd1;
        selp.u32 %v, 10, 0, %p0; @%p1 add.u32 %v, %v, 1;)",
      .threads = 1},
     [](uint32_t) { return 1U; }},
    {"StoresToTheNextBlock",
     {.declarations = kTile,
      .body = R"(
        setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [full], 1;
        @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [full], 128;
        barrier.cluster.arrive; barrier.cluster.wait;
        mov.u32 %r1, %cluster_ctarank; add.u32 %r1, %r1, 1; rem.u32 %r1, %r1, 3;
        mov.u32 %r2, tile; mad.lo.u32 %r2, %t, 4, %r2; mov.u32 %r3, full;
        mapa.shared::cluster.u32 %r4, %r2, %r1; mapa.shared::cluster.u32 %r5, %r3, %r1;
        mad.lo.u32 %r6, %b, 100, %t;
        st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%r4], %r6, [%r5];
      WAIT:
        mbarrier.try_wait.parity.acquire.cluster.shared.b64 %p1, [full], 0; @!%p1 bra WAIT;
        ld.shared.u32 %v, [%r2]; barrier.cluster.arrive; barrier.cluster.wait;)",
      .blocks = 6,
      .cluster = 3},
     [](uint32_t index) { return (index / 96 * 3 + (index / 32 + 2) % 3) * 100 + index % 32; }},
};

INSTANTIATE_TEST_SUITE_P(Registers, Results, onEachBackend(kRegisters), CaseName());
INSTANTIATE_TEST_SUITE_P(Memory, Results, onEachBackend(kMemory), CaseName());
INSTANTIATE_TEST_SUITE_P(Copies, Results, onEachBackend(kCopies), CaseName());

/// What one thread prints for a format whose arguments are the 64-bit words given.
std::string printed(const std::string& format, const std::string& words) {
  std::string bytes;
  for (const char character : format) bytes += std::to_string(character) + ", ";
  const Job job{
      .declarations =
          ".extern .func (.param .u32 r) vprintf(.param .u64 f, .param .u64 a);"
          ".global .u8 text[] = {" +
          bytes + "0}; .global .u64 words[] = {" + words + "};",
      .body = "mov.u64 %rd1, text; mov.u64 %rd2, words; call (%v), vprintf, (%rd1, %rd2);",
      .threads = 1};
  testing::internal::CaptureStdout();
  run(Backend::Emulator, job);
  return testing::internal::GetCapturedStdout();
}

TEST(Printf, PrintsWhatItDoesNotKnowAsItStands) {
  EXPECT_EQ(printed("%n %5y %d %", "7"), "%n %5y 7 %");
}

TEST(Printf, TakesANullString) { EXPECT_EQ(printed("[%s]", "0"), "[(null)]"); }

TEST(Printf, AlignsWideArguments) {
  EXPECT_EQ(printed("%hhx %zu", "0x55555555000001ff, 0x100000000"), "ff 4294967296");
}

TEST(DeviceHeap, JoinsFreedNeighboursAndAligns) {
  executive::DeviceHeap heap([](uint64_t /*bytes*/) { return 0x10010; });
  ASSERT_TRUE(heap.setCapacity(4096));
  const std::array blocks = {heap.allocate(1000), heap.allocate(1, 1024), heap.allocate(2000)};
  EXPECT_EQ(blocks[1] % 1024, 0);
  EXPECT_FALSE(heap.setCapacity(8192));
  EXPECT_EQ(heap.allocate(2000), 0);
  EXPECT_EQ(heap.release(blocks[0]), 1000);
  EXPECT_EQ(heap.release(blocks[2]), 2000);
  EXPECT_EQ(heap.release(blocks[1]), 1);
  EXPECT_EQ(heap.release(blocks[1]), std::nullopt);
  EXPECT_EQ(heap.allocate(4096), 0x10010);
}

}  // namespace
}  // namespace ocelot::test
