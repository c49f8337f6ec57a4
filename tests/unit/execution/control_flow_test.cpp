#include <array>
#include <bit>

#include "tests/unit/execution/harness.h"

namespace ocelot::test {
namespace {

uint32_t fibonacci(uint32_t n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

uint32_t collatzSteps(uint32_t n) {
  return n == 1 ? 0 : 1 + collatzSteps(n % 2 == 0 ? n / 2 : 3 * n + 1);
}

const std::vector<ResultCase> kBranches = {
    {"DivergentLoop",
     {.body = R"(
        add.u32 %r1, %t, 1;
      LOOP:
        setp.eq.u32 %p0, %r1, 1; @%p0 bra DONE;
        add.u32 %v, %v, 1; and.b32 %r2, %r1, 1; setp.eq.u32 %p1, %r2, 0; @%p1 bra EVEN;
        mad.lo.u32 %r1, %r1, 3, 1; bra LOOP;
      EVEN:
        shr.u32 %r1, %r1, 1; bra LOOP;
      DONE:)",
      .threads = 45},
     [](uint32_t t) { return collatzSteps(t + 1); }},
    {"IrreducibleLoop",
     {.body = R"(
        mov.u32 %r1, %t; and.b32 %r2, %t, 1; setp.ne.u32 %p0, %r2, 0; @%p0 bra SECOND;
      FIRST:
        mad.lo.u32 %v, %v, 3, 1;
      SECOND:
        add.u32 %v, %v, %r1; sub.s32 %r1, %r1, 5; setp.gt.s32 %p1, %r1, 0; @%p1 bra FIRST;)"},
     [](uint32_t t) {
       uint32_t v = t % 2 == 0 ? 1 + t : t;
       for (int left = static_cast<int>(t) - 5; left > 0; left -= 5) v = v * 3 + 1 + left;
       return v;
     }},
    {"IndexedBranch",
     {.body = R"(
        rem.u32 %r1, %t, 5; setp.lt.u32 %p0, %r1, 4;
      TARGETS: .branchtargets C, A, B, A;
        @%p0 brx.idx %r1, TARGETS;
        add.u32 %v, %v, 1000;
      A: add.u32 %v, %v, 100;
      B: add.u32 %v, %v, 10;
      C: add.u32 %v, %v, 1;)"},
     [](uint32_t t) { return std::array{1U, 111U, 11U, 111U, 1111U}[t % 5]; }},
    {"LanesReconvergeAfterALoop",
     {.body = R"(
        mov.u32 %r1, %t;
      LOOP:
        sub.s32 %r1, %r1, 1; setp.gt.s32 %p0, %r1, 0; @%p0 bra LOOP;
        activemask.b32 %v;)",
      .threads = 40},
     [](uint32_t t) { return t < 32 ? ~0U : 0xffU; }},
    {"UnsetRegisterUnderItsOwnGuard",
     {.body = R"(
        setp.lt.u32 %p0, %t, 7; @%p0 mul.lo.u32 %r1, %t, 3;
        @%p0 setp.gt.u32 %p0, %t, 2; @%p0 mov.u32 %v, %r1; @!%p0 mov.u32 %v, 1;)"},
     [](uint32_t t) { return t > 2 && t < 7 ? 3 * t : 1; }},
};

const std::vector<ResultCase> kCalls = {
    {"Recursion",
     {.declarations = R"(
        .func (.reg .u32 sum) fibonacci(.reg .u32 n) {
          .reg .pred p; .reg .u32 a, b, m;
          mov.u32 sum, n; setp.lt.u32 p, n, 2; @p ret;
          sub.u32 m, n, 1; call (a), fibonacci, (m);
          sub.u32 m, n, 2; call (b), fibonacci, (m);
          add.u32 sum, a, b; ret;
        })",
      .body = "rem.u32 %r1, %t, 11; call (%v), fibonacci, (%r1);"},
     [](uint32_t t) { return fibonacci(t % 11); }},
    {"IndirectCallsThatDiverge",
     {.declarations = R"(
        .func (.param .u32 r) twice(.param .u32 x) {
          .reg .u32 a; ld.param.u32 a, [x]; add.u32 a, a, a; st.param.u32 [r], a; ret;
        }
        .func (.param .u32 r) square(.param .u32 x) {
          .reg .u32 a; ld.param.u32 a, [x]; mul.lo.u32 a, a, a; st.param.u32 [r], a; ret;
        }
        .global .u64 table[3] = {twice, square, twice};)",
      .body = R"(
        rem.u32 %r1, %t, 3; mov.u64 %rd1, table; mad.wide.u32 %rd1, %r1, 8, %rd1;
        ld.global.u64 %rd2, [%rd1];
        { .param .u32 in; .param .u32 out;
          SIGNATURE: .callprototype (.param .u32 _) _ (.param .u32 _);
          st.param.u32 [in], %t; call (out), %rd2, (in), SIGNATURE; ld.param.u32 %v, [out]; })"},
     [](uint32_t t) { return t % 3 == 1 ? t * t : 2 * t; }},
    {"GuardedCallAndExitInCallee",
     {.declarations = R"(
        .func (.reg .u32 y) leave(.reg .u32 x) {
          .reg .pred p; setp.lt.u32 p, x, 4; @p exit; add.u32 y, x, 100; ret;
        })",
      .body = R"(
        setp.lt.u32 %p0, %t, 9; @%p0 call (%v), leave, (%t);
        bar.red.popc.u32 %r1, 0, %p0; add.u32 %v, %v, %r1;)"},
     [](uint32_t t) { return t < 4 ? kNoResult : (t < 9 ? t + 105 : 5); }},
    {"BarriersInARecursiveCall",
     {.declarations = R"(
        .shared .u32 cells[96];
        .func (.reg .u32 y) rotate(.reg .u32 x, .reg .u32 turns) {
          .reg .pred p; .reg .u32 t, base, a;
          mov.u32 y, x; setp.eq.u32 p, turns, 0; @p ret;
          mov.u32 t, %tid.x; mov.u32 base, cells; mad.lo.u32 a, t, 4, base;
          st.shared.u32 [a], x; bar.sync 0;
          add.u32 t, t, 17; rem.u32 t, t, 96; mad.lo.u32 a, t, 4, base;
          ld.shared.u32 a, [a]; bar.sync 0;
          sub.u32 t, turns, 1; call (y), rotate, (a, t); ret;
        })",
      .body = "mov.u32 %r1, 4; call (%v), rotate, (%t, %r1);",
      .threads = 96},
     [](uint32_t t) { return (t + 4 * 17) % 96; }},
    {"AllocaSurvivesACall",
     {.declarations = R"(
        .func scribble() {
          .reg .u64 p; alloca.u64 p, 64, 16; st.local.v2.u64 [p], {-1, -1}; ret;
        })",
      .body = R"(
        mov.u32 %r1, 0;
      AGAIN:
        stacksave.u64 %rd5;
        mad.wide.u32 %rd1, %t, 4, 4; alloca.u64 %rd2, %rd1; add.u64 %rd3, %rd2, %rd1;
        st.local.u32 [%rd3+-4], %t; call scribble; ld.local.u32 %r2, [%rd3+-4];
        add.u32 %v, %v, %r2;
        stackrestore.u64 %rd5;
        add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 200; @%p0 bra AGAIN;)"},
     [](uint32_t t) { return 200 * t; }},
};

const std::vector<ResultCase> kWarps = {
    {"LockStepScan",
     {.declarations = ".shared .u32 cells[32];", .body = R"(
        mov.u32 %r1, cells; mad.lo.u32 %r1, %t, 4, %r1; mov.u32 %v, %t; mov.u32 %r2, 1;
      STEP:
        st.volatile.shared.u32 [%r1], %v; setp.lt.u32 %p0, %t, %r2; @%p0 bra NEXT;
        mad.lo.s32 %r3, %r2, -4, %r1; ld.volatile.shared.u32 %r4, [%r3]; add.u32 %v, %v, %r4;
      NEXT:
        shl.b32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, 32; @%p1 bra STEP;)"},
     [](uint32_t t) { return t * (t + 1) / 2; }},
    {"ShuffleOfAValueThatOnlyLaneZeroSets",
     {.body = R"(
        and.b32 %r1, %t, 31; setp.ne.u32 %p0, %r1, 0; @%p0 bra TAKE;
        add.u32 %r2, %t, 500;
      TAKE:
        shfl.sync.idx.b32 %v, %r2, 0, 31, -1;)",
      .threads = 64},
     [](uint32_t t) { return t / 32 * 32 + 500; }},
    {"ShuffleWaitsForALaneInALongLoop",
     {.body = R"(
        mov.u32 %r1, 0; setp.eq.u32 %p0, %t, 5; @%p0 bra LOOP;
        shfl.sync.idx.b32 %v, %r1, 5, 31, -1; bra DONE;
      LOOP:
        atom.global.add.u32 %r1, [%mem], 1; setp.lt.u32 %p1, %r1, 3000; @%p1 bra LOOP;
        shfl.sync.idx.b32 %r2, %r1, 5, 31, -1; add.u32 %v, %r2, 1;
      DONE:)"},
     [](uint32_t t) { return t == 5 ? 3001U : 3000U; }},
    {"VotesMeetFromTwoBranches",
     {.body = R"(
        and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, 0; setp.lt.u32 %p1, %t, 16; @%p0 bra EVEN;
        vote.sync.ballot.b32 %v, !%p1, -1; bra DONE;
      EVEN:
        vote.sync.ballot.b32 %r2, %p1, -1; not.b32 %v, %r2;
      DONE:)"},
     [](uint32_t t) { return t % 2 == 1 ? 0xaaaa5555U : ~0xaaaa5555U; }},
    {"XorReductionAfterEarlyReturns",
     {.declarations = ".shared .u32 cells[64];",
      .body = R"(
        setp.ge.u32 %p0, %t, 64; @%p0 ret;
        mov.u32 %r1, cells; mad.lo.u32 %r2, %t, 4, %r1; mul.lo.u32 %v, %t, %t; mov.u32 %r3, 32;
      STEP:
        st.shared.u32 [%r2], %v; bar.sync 0;
        xor.b32 %r4, %t, %r3; mad.lo.u32 %r4, %r4, 4, %r1; ld.shared.u32 %r5, [%r4];
        xor.b32 %v, %v, %r5; bar.sync 0;
        shr.u32 %r3, %r3, 1; setp.ne.u32 %p1, %r3, 0; @%p1 bra STEP;)",
      .threads = 110},
     [](uint32_t t) {
       uint32_t all = 0;
       for (uint32_t i = 0; i < 64; ++i) all ^= i * i;
       return t < 64 ? all : kNoResult;
     }},
    {"BarrierReductionOfANegatedPredicate",
     {.body = R"(
        setp.lt.u32 %p0, %t, 50; bar.red.popc.u32 %v, 1, !%p0;
        bar.red.or.pred %p0, 2, 96, %p0; @%p0 add.u32 %v, %v, 1000;)",
      .threads = 96},
     [](uint32_t) { return 1046U; }},
};

const std::vector<ResultCase> kWaits = {
    {"LanesTakeTurnsFromTheHighest",
     {.body = R"(
        sub.u32 %r1, 63, %t;
      SPIN:
        ld.acquire.gpu.u32 %r2, [%mem]; setp.ne.u32 %p0, %r2, %r1; @%p0 bra SPIN;
        ld.u32 %v, [%mem+4]; add.u32 %r3, %v, %t; st.u32 [%mem+4], %r3;
        add.u32 %r1, %r1, 1; st.release.gpu.u32 [%mem], %r1;)",
      .threads = 64},
     [](uint32_t t) { return 63 * 64 / 2 - t * (t + 1) / 2; }},
    {"SpinLockInACallee",
     {.declarations = R"(
        .func (.reg .u32 old) tryLock(.reg .u64 lock) {
          atom.acquire.gpu.cas.b32 old, [lock], 0, 1; ret;
        })",
      .body = R"(
      SPIN:
        call (%r1), tryLock, (%mem); setp.ne.u32 %p0, %r1, 0; @%p0 bra SPIN;
        ld.u32 %r2, [%mem+4]; add.u32 %r2, %r2, 1; st.u32 [%mem+4], %r2;
        st.release.gpu.u32 [%mem], 0;
      ALL:
        ld.volatile.u32 %v, [%mem+4]; setp.lt.u32 %p1, %v, 40; @%p1 bra ALL;)",
      .threads = 40},
     [](uint32_t) { return 40U; }},
    {"ManyBlocksWaitForOneAnotherOnOneWorker",
     {.body = R"(
        red.global.add.u32 [%mem], 1;
      SPIN:
        ld.volatile.global.u32 %v, [%mem]; setp.lt.u32 %p0, %v, 264; @%p0 bra SPIN;)",
      .threads = 2,
      .blocks = 132},
     [](uint32_t) { return 264U; }},
    {"PlainCounterUnderALockAcrossWorkers",
     {.body = R"(
        mov.u32 %r5, 0;
      SPIN:
        atom.relaxed.gpu.global.exch.b32 %r1, [%mem], 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra SPIN;
        fence.acq_rel.gpu;
        ld.global.u32 %r2, [%mem+128]; add.u32 %r2, %r2, 1; st.global.u32 [%mem+128], %r2;
        membar.gl; st.relaxed.gpu.global.u32 [%mem], 0;
        add.u32 %r5, %r5, 1; setp.lt.u32 %p1, %r5, 2000; @%p1 bra SPIN;
        red.release.gpu.global.add.u32 [%mem+256], 1;
      ALL:
        ld.acquire.gpu.global.u32 %r3, [%mem+256]; setp.lt.u32 %p2, %r3, 8; @%p2 bra ALL;
        ld.global.u32 %v, [%mem+128];)",
      .threads = 1,
      .blocks = 8,
      .workers = 4},
     [](uint32_t) { return 16000U; }},
    {"FloatAtomicsAcrossWorkers",
     {.body = R"(
        mov.u32 %r5, 0;
      ADD:
        red.global.add.f32 [%mem], 1.0; add.u32 %r5, %r5, 1; setp.lt.u32 %p1, %r5, 500;
        @%p1 bra ADD;
        red.release.sys.global.add.u32 [%mem+256], 1;
      ALL:
        ld.acquire.sys.global.u32 %r3, [%mem+256]; setp.lt.u32 %p2, %r3, 256; @%p2 bra ALL;
        ld.global.u32 %v, [%mem];)",
      .blocks = 8,
      .workers = 4},
     [](uint32_t) { return std::bit_cast<uint32_t>(256.0F * 500); }},
    {"WaitOnTheClock",
     {.body = R"(
        mov.u64 %rd1, %clock64;
      SPIN:
        mov.u64 %rd2, %clock64; sub.u64 %rd2, %rd2, %rd1; setp.lt.u64 %p0, %rd2, 100000;
        @%p0 bra SPIN;
        setp.lt.u64 %p1, %rd2, 1000000000000; selp.u32 %v, 1, 0, %p1;)"},
     [](uint32_t) { return 1U; }},
};

INSTANTIATE_TEST_SUITE_P(Branches, Results, onEachBackend(kBranches), CaseName());
INSTANTIATE_TEST_SUITE_P(Calls, Results, onEachBackend(kCalls), CaseName());
INSTANTIATE_TEST_SUITE_P(Warps, Results, onEachBackend(kWarps), CaseName());
INSTANTIATE_TEST_SUITE_P(Waits, Results, onEachBackend(kWaits), CaseName());

}  // namespace
}  // namespace ocelot::test
