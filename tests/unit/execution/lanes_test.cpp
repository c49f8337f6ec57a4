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
INSTANTIATE_TEST_SUITE_P(Registers, Results, onEachBackend(kRegisters), CaseName());

}  // namespace
}  // namespace ocelot::test
