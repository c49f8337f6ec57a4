// What compiling threads into lanes could get wrong.

#include <bit>

#include "tests/unit/execution/harness.h"

namespace ocelot::test {
namespace {

/// Stores 100 + t at word t of `%mem`.
const std::string kFill = R"(
  mad.wide.u32 %rd9, %t, 4, %mem; add.u32 %r9, %t, 100; st.global.u32 [%rd9], %r9; bar.sync 0;
)";

const std::vector<ResultCase> kAddresses = {
    {"UnsignedIndexBelowZeroInAnIdleLane",
     {.body = kFill + R"(
        sub.u32 %r1, %t, 3; mad.wide.u32 %rd1, %r1, 4, %mem; setp.ge.u32 %p0, %t, 3;
        @%p0 ld.global.u32 %v, [%rd1];)"},
     [](uint32_t t) { return t < 3 ? 0 : 97 + t; }},
    // The lanes from 5 on are 16 GiB below the others, and they alone load.
    {"SignedIndexThatWrapsBetweenLanes",
     {.body = kFill + R"(
        add.s32 %r1, %t, 0x7ffffffb; add.s64 %rd1, %mem, 0x200000000;
        mad.wide.s32 %rd2, %r1, 4, %rd1; setp.ge.u32 %p0, %t, 5; @%p0 ld.global.u32 %v, [%rd2];)"},
     [](uint32_t t) { return t < 5 ? 0 : 95 + t; }},
    {"UnsignedIndicesWithTheTopBitSet",
     {.body = kFill + R"(
        xor.b32 %r1, %t, 0x80000005; sub.s64 %rd1, %mem, 0x200000000;
        mad.wide.u32 %rd2, %r1, 4, %rd1; ld.global.u32 %v, [%rd2];)"},
     [](uint32_t t) { return 100 + (t ^ 5); }},
    {"OneRegisterWithTwoStrides",
     {.body = R"(
        mad.wide.u32 %rd1, %t, 1, %mem; st.global.u8 [%rd1], %t; bar.sync 0;
        mad.wide.u32 %rd1, %t, 2, %mem; ld.global.u8 %v, [%rd1];)"},
     [](uint32_t t) { return t < 16 ? 2 * t : 0; }},
    {"PartialStoreLeavesItsNeighbours",
     {.body = kFill + R"(
        and.b32 %r1, %t, 3; setp.eq.u32 %p0, %r1, 1; @%p0 st.global.u32 [%rd9], 7; bar.sync 0;
        ld.global.u32 %v, [%rd9];)",
      .threads = 41},
     [](uint32_t t) { return t % 4 == 1 ? 7 : 100 + t; }},
    // A divergent loop of gathers, which runs one thread at a time.
    {"PointerChase",
     {.body = kFill + R"(
        mov.u32 %r1, %t;
      NEXT:
        mad.wide.u32 %rd1, %r1, 4, %mem; ld.global.u32 %r2, [%rd1]; add.u32 %v, %v, %r2;
        shr.u32 %r1, %r1, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra NEXT;)",
      .threads = 50},
     [](uint32_t t) {
       uint32_t sum = 100 + t;
       for (t /= 2; t != 0; t /= 2) sum += 100 + t;
       return sum;
     }},
};

/// Addresses that are only guessed to be contiguous.
const std::vector<ResultCase> kGuesses = {
    {"SumOfAnIndexAndAClampedStep",
     {.body = kFill + R"(
        setp.eq.u32 %p0, %t, 16; selp.s32 %r1, 0, -1, %p0; mul.wide.s32 %rd1, %r1, 4;
        add.s32 %r2, %t, 1; mad.wide.s32 %rd2, %r2, 4, %mem; add.s64 %rd3, %rd2, %rd1;
        ld.global.u32 %v, [%rd3];)",
      .threads = 64},
     [](uint32_t t) { return t == 16 ? 117 : 100 + t; }},
    {"DifferenceOfTheLaneAndAPartOfIt",
     {.body = kFill + R"(
        ld.global.u32 %r1, [%mem+108]; and.b32 %r2, %t, %r1; shl.b32 %r3, %t, 1;
        sub.s32 %r4, %r3, %r2; mad.wide.s32 %rd1, %r4, 4, %mem; ld.global.u32 %v, [%rd1];)",
      .threads = 64},
     [](uint32_t t) { return 100 + t; }},
    // The second term makes up for the 16 GiB by which the first jumps after lane 4.
    {"TermThatWrapsBetweenLanes",
     {.body = kFill + R"(
        add.s32 %r1, %t, 0x7ffffffb; mul.wide.s32 %rd1, %r1, 4; setp.lt.u32 %p0, %t, 5;
        selp.s64 %rd2, -0x1ffffffec, 0x200000000, %p0; add.s64 %rd3, %rd1, %rd2;
        add.s64 %rd4, %rd3, %mem; ld.global.u32 %v, [%rd4];)"},
     [](uint32_t t) { return t < 5 ? 100 + t : 95 + t; }},
    {"ClampedIndexThatWrapsBetweenLanes",
     {.body = kFill + R"(
        min.u32 %r1, %t, 100; add.s32 %r2, %r1, 0x7ffffffb; mul.wide.s32 %rd1, %r2, 4;
        cvt.u64.u32 %rd2, %t; shr.u64 %rd3, %rd2, 20; add.s64 %rd4, %rd1, %rd3;
        add.s64 %rd5, %mem, 0x200000000; add.s64 %rd6, %rd5, %rd4; setp.ge.u32 %p0, %t, 5;
        @%p0 ld.global.u32 %v, [%rd6];)"},
     [](uint32_t t) { return t < 5 ? 0 : 95 + t; }},
    {"IdleLanesOffTheLine",
     {.body = kFill + R"(
        max.u32 %r1, %t, 6; mad.wide.u32 %rd1, %r1, 4, %mem; setp.ge.u32 %p0, %t, 6;
        @%p0 st.global.u32 [%rd1], %t; bar.sync 0; ld.global.u32 %v, [%rd9];)"},
     [](uint32_t t) { return t < 6 ? 100 + t : t; }},
};

const std::vector<ResultCase> kStores = {
    // The idle lanes' cells lie below the array, within it and beyond it.
    {"PartOfAColumnInSharedMemory",
     {.declarations = ".shared .u32 rows[1024];", .body = R"(
        mov.u32 %r0, rows; mad.lo.u32 %r1, %t, 256, %r0; setp.lt.u32 %p1, %t, 16;
        @%p1 st.shared.u32 [%r1], 7; bar.sync 0;
        sub.u32 %r2, %t, 10; setp.lt.u32 %p0, %r2, 12; mad.lo.u32 %r3, %r2, 256, %r0;
        @%p0 st.shared.u32 [%r3], %t; bar.sync 0; @%p1 ld.shared.u32 %v, [%r1];)"},
     [](uint32_t t) { return t < 12 ? t + 10 : (t < 16 ? 7 : 0); }},
    {"ExchangeWhoseResultIsUnused",
     {.body = R"(
        xor.b32 %r1, %t, 5; mad.wide.u32 %rd1, %r1, 4, %mem; atom.global.exch.b32 %r2, [%rd1], %t;
        bar.sync 0; mad.wide.u32 %rd2, %t, 4, %mem; ld.global.u32 %v, [%rd2];)"},
     [](uint32_t t) { return t ^ 5; }},
};

const std::vector<ResultCase> kRegisters = {
    {"VectorsSurviveACallToTheHost",
     {.body =
          "brev.b32 %r1, %t; bfind.u32 %r2, %r1; brev.b32 %r3, %r1; mad.lo.u32 %v, %r2, 100, %r3;"},
     [](uint32_t t) { return t == 0 ? -100 : (31 - std::countr_zero(t)) * 100 + t; }},
    {"NanFromArithmeticIsCanonicalAndACopiedOneIsNot",
     {.body = R"(
        or.b32 %r1, %t, 0xffc00000; mov.b32 %v, %r1; and.b32 %r2, %t, 1; setp.eq.u32 %p0, %r2, 0;
        @%p0 bra KEEP; add.f32 %r3, %r1, %r1; mul.f32 %v, %r3, %r3;
      KEEP:)"},
     [](uint32_t t) { return t % 2 == 0 ? 0xffc00000 | t : 0x7fffffff; }},
    // Both halves of the warp come to one barrier, with counters that are uniform in each half.
    {"StrandsKeepTheirOwnUniformValues",
     {.body = R"(
        mov.u32 %r1, 0; setp.lt.u32 %p0, %t, 16; @%p0 bra LOOP;
        barrier.sync 0; mov.u32 %r1, 10;
      LOOP:
        barrier.sync 0; add.u32 %r1, %r1, 1; add.u32 %v, %v, %r1; and.b32 %r2, %r1, 3;
        setp.ne.u32 %p1, %r2, 0; @%p1 bra LOOP;)"},
     [](uint32_t t) { return t < 16 ? 1 + 2 + 3 + 4 : 11 + 12; }},
    {"UniformShuffleMeetsFromTwoTurnsOfALoop",
     {.body = R"(
        mov.u32 %r1, 0; setp.lt.u32 %p0, %t, 16; @%p0 bra LOOP;
        shfl.sync.idx.b32 %v, %t, 31, 31, -1;
      LOOP:
        add.u32 %r1, %r1, 1; shfl.sync.idx.b32 %r2, %t, 20, 31, -1; add.u32 %v, %v, %r2;
        selp.u32 %r3, 3, 2, %p0; setp.lt.u32 %p1, %r1, %r3; @%p1 bra LOOP;)"},
     [](uint32_t t) { return t < 16 ? 60 : 71; }},
};

INSTANTIATE_TEST_SUITE_P(Addresses, Results, onEachBackend(kAddresses), CaseName());
INSTANTIATE_TEST_SUITE_P(Guesses, Results, onEachBackend(kGuesses), CaseName());
INSTANTIATE_TEST_SUITE_P(Stores, Results, onEachBackend(kStores), CaseName());
INSTANTIATE_TEST_SUITE_P(Registers, Results, onEachBackend(kRegisters), CaseName());

}  // namespace
}  // namespace ocelot::test
