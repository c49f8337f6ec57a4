#include <string>

#include "ocelot/executive/address_map.h"
#include "tests/unit/execution/harness.h"

namespace ocelot::test {
namespace {

using enum executive::FaultKind;

const uint32_t kHostWord = 0;

const std::string kCells = ".shared .align 16 .b8 cells[128];";

/// Puts an address in %rd1: %mem plus a word for each lane, and `offset` more for thread 5 alone.
std::string strayLane(const std::string& offset) {
  return "mad.wide.u32 %rd1, %t, 4, %mem; setp.eq.u32 %p0, %t, 5; @%p0 add.u64 %rd1, %rd1, " +
         offset + ";\n";
}

const std::vector<FaultCase> kAddresses = {
    {"LastActiveLaneOfAColumnBeyondSharedMemory",
     {.declarations = ".shared .u32 rows[640];",
      .body = R"(mov.u32 %r0, rows; mad.lo.u32 %r1, %t, 256, %r0; setp.le.u32 %p0, %t, 10;
                 @%p0 st.shared.u32 [%r1], 7;)"},
     IllegalAddress,
     {"thread (10,0,0)"}},
    {"NullLoad",
     {.body = "mov.u64 %rd1, 0; ld.global.u32 %v, [%rd1+8];"},
     IllegalAddress,
     {"thread (0,0,0) reads 4 bytes at global address 0x8", "null", "PTX line 8"}},
    {"WildStoreInOneLane",
     {.body = strayLane("0x100000000000") + "st.u32 [%rd1], %t;"},
     IllegalAddress,
     {"thread (5,0,0) writes 4 bytes", "block (0,0,0)"}},
    // Compiled code leaves this one to the host's page tables, and so cannot name the thread.
    {"UnallocatedDeviceAddress",
     {.body = strayLane("0x1000000000") + "st.u32 [%rd1], %t;"},
     IllegalAddress,
     {"block (0,0,0)", "global address", "never allocated"}},
    {"WildAtomic",
     {.body = strayLane("0x7000000000000000") + "atom.global.add.u32 %v, [%rd1], 1;"},
     IllegalAddress,
     {"thread (5,0,0) atomically updates 4 bytes"}},
    {"HostPointer",
     {.body = "mov.u64 %rd1, " + std::to_string(reinterpret_cast<uintptr_t>(&kHostWord)) +
              "; ld.u32 %v, [%rd1];"},
     IllegalAddress,
     {"host"}},
    {"GlobalLoadFromTheSharedWindow",
     {.body = "mov.u64 %rd1, " + std::to_string(executive::kSharedWindow) +
              "; ld.global.u32 %v, [%rd1];"},
     IllegalAddress,
     {"generic address of shared or local memory"}},
    {"MisalignedLane",
     {.body = strayLane("2") + "ld.global.u32 %v, [%rd1];"},
     MisalignedAddress,
     {"thread (5,0,0)", "multiple of 4"}},
    {"MisalignedContiguousVectors",
     {.body = "mad.wide.u32 %rd1, %t, 16, %mem; st.global.v4.u32 [%rd1+4], {1, 2, 3, 4};"},
     MisalignedAddress,
     {"16 bytes"}},
    {"PastSharedMemory",
     {.declarations = kCells,
      .body = "mov.u32 %r1, cells; mad.lo.u32 %r1, %t, 4, %r1; st.shared.u32 [%r1+4], %t;"},
     IllegalAddress,
     {"thread (31,0,0)", "shared"}},
    {"BelowSharedMemory",
     {.declarations = kCells,
      .body = "mov.u32 %r1, cells; mad.lo.u32 %r1, %t, 4, %r1; ld.shared.u32 %v, [%r1+-1028];"},
     IllegalAddress,
     {"thread (0,0,0)", "shared"}},
    {"BlockOutsideTheCluster",
     {.declarations = kCells,
      .body = R"(mov.u32 %r1, cells; mapa.shared::cluster.u32 %r1, %r1, 2;
                 ld.shared::cluster.u32 %v, [%r1];)",
      .blocks = 2,
      .cluster = 2},
     IllegalAddress,
     {"cluster"}},
    {"PastLocalMemory",
     {.body = R"(.local .u32 own[4]; mov.u64 %rd1, own; mad.wide.u32 %rd1, %t, 100000, %rd1;
                 st.local.u32 [%rd1], %t; ld.local.u32 %v, [own];)"},
     IllegalAddress,
     {"thread (1,0,0)", "local"}},
    {"PastTheParameters",
     {.body = "mov.u64 %rd1, scratch; mad.wide.u32 %rd1, %t, 8192, %rd1; ld.param.u32 %v, [%rd1];"},
     IllegalAddress,
     {"thread (1,0,0)", "parameters"}},
    {"StoreToAParameter",
     {.body = "cvta.param.u64 %rd1, scratch; st.u32 [%rd1], 1;"},
     InvalidAddressSpace,
     {"read-only"}},
    {"MbarrierInGlobalMemory",
     {.body = "mbarrier.init.b64 [%mem], 1;"},
     InvalidAddressSpace,
     {"not in shared memory"}},
    {"BulkCopyPastSharedMemory",
     {.declarations = kCells,
      .body = "cp.async.bulk.global.shared::cta.bulk_group [%mem], [cells], 4096;"},
     IllegalAddress,
     {"reads 4096 bytes"}},
    {"WildFormat",
     {.declarations = ".extern .func (.param .u32 r) vprintf(.param .u64 f, .param .u64 a);",
      .body = "mov.u64 %rd1, 64; call (%v), vprintf, (%rd1, %mem);"},
     IllegalAddress,
     {"reads 1 byte at"}},
    {"FreeOfOtherMemory",
     {.declarations = ".extern .func free(.param .u64 p);", .body = "call free, (%mem);"},
     Trap,
     {"frees"}},
};

const std::vector<FaultCase> kControl = {
    {"TrapInOneThread",
     {.body = "setp.eq.u32 %p0, %t, 37; @%p0 trap;", .threads = 64},
     Trap,
     {"trap", "thread (37,0,0)"}},
    {"Breakpoint", {.body = "brkpt;"}, Trap, {"brkpt"}},
    {"FailedAssertion",
     {.declarations = R"(
        .extern .func __assertfail(.param .u64 a, .param .u64 b, .param .u32 c, .param .u64 d,
                                   .param .u64 e);
        .global .u8 text[] = {110, 62, 48, 0};)",
      .body = R"(mov.u64 %rd1, text; mov.u32 %r1, 12; mov.u64 %rd2, 1; setp.eq.u32 %p0, %t, 3;
                 @%p0 call __assertfail, (%rd1, %rd1, %r1, %rd1, %rd2);)"},
     Assert,
     {"thread (3,0,0)", "`n>0`"}},
    {"EndlessRecursion",
     {.declarations = ".func deeper() { call deeper; ret; }", .body = "call deeper;"},
     StackOverflow,
     {"cudaLimitStackSize"}},
    {"HugeAlloca",
     {.body = "mov.u64 %rd1, -8; alloca.u64 %rd2, %rd1; st.local.u32 [%rd2], 1;"},
     StackOverflow,
     {"alloca"}},
    {"CallThroughAWildPointer",
     {.body = "SIGNATURE: .callprototype _ (); call %mem, SIGNATURE;"},
     InvalidFunction,
     {"PTX line 8"}},
    {"IndexPastTheTargets",
     {.body = "TARGETS: .branchtargets A, B; brx.idx %t, TARGETS; A: mov.u32 %v, 1; B:"},
     IllegalInstruction,
     {"brx.idx"}},
    {"TooManyArrivals",
     {.declarations = kCells,
      .body = "mbarrier.init.shared.b64 [cells], 2; mbarrier.arrive.shared.b64 _, [cells], 3;",
      .threads = 1},
     IllegalInstruction,
     {"3 arrivals at an mbarrier that waits for 2"}},
    {"WarpsAtDifferentBarriers",
     {.body = "shr.u32 %r1, %t, 5; bar.sync %r1;", .threads = 64},
     Deadlock,
     {"warp 0 lanes 0xffffffff waits in bar.sync", "warp 1 lanes 0xffffffff waits in bar.sync"}},
    {"ShuffleAgainstABarrier",
     {.body = R"(setp.lt.u32 %p0, %t, 8; @%p0 bra LOW; barrier.sync 0; bra DONE;
                 LOW: shfl.sync.idx.b32 %v, %t, 9, 31, -1; DONE:)"},
     Deadlock,
     {"lanes 0x000000ff waits in shfl.sync", "lanes 0xffffff00 waits in barrier.sync"}},
    {"InstructionThatWeLack", {.body = "wgmma.fence.sync.aligned;"}, Unsupported, {"wgmma.fence"}},
    {"UndefinedFunction",
     {.declarations = ".extern .func elsewhere();", .body = "call elsewhere;"},
     Unsupported,
     {"elsewhere"}},
};

INSTANTIATE_TEST_SUITE_P(Addresses, Faults, onEachBackend(kAddresses), CaseName());
INSTANTIATE_TEST_SUITE_P(Control, Faults, onEachBackend(kControl), CaseName());

}  // namespace
}  // namespace ocelot::test
