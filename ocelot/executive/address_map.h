#pragma once

#include <cstdint>

#include "ocelot/ir/type.h"

/// Where things lie in the generic address space of the two CPU devices. The addresses are the
/// same in every run, and compiled code tests for them with one mask and one comparison.
namespace ocelot::executive {

/// Device, pinned and managed memory. These are real host addresses.
#if defined(__SANITIZE_THREAD__)  // ThreadSanitizer leaves a program only the lowest 512 GiB.
constexpr uint64_t kDeviceBase = uint64_t{1} << 38;
constexpr uint64_t kDeviceBytes = uint64_t{1} << 37;
#else
constexpr uint64_t kDeviceBase = uint64_t{1} << 45;
constexpr uint64_t kDeviceBytes = uint64_t{1} << 40;
#endif
/// Nothing is ever mapped this near either end of the range, so no 32-bit index, scaled by up to
/// 16, leads from inside it to the host's memory.
constexpr uint64_t kDeviceGuardBytes = kDeviceBytes / 16;
/// At least this much can be read on both sides of every allocation in the range, so compiled code
/// may load for inactive lanes too.
constexpr uint64_t kAllocationSlack = 4096;

/// `.const` variables fill the start of the range. An address in that space is an offset from here.
constexpr uint64_t kConstantWindow = kDeviceBase;

/// These windows are not mapped: an address in one is translated for the thread that uses it.
constexpr uint64_t kWindowBytes = uint64_t{1} << 32;
constexpr uint64_t kSharedWindow = kDeviceBase - kWindowBytes;
constexpr uint64_t kLocalWindow = kSharedWindow - kWindowBytes;
constexpr uint64_t kParameterWindow = kLocalWindow - kWindowBytes;
/// The address of a function is an opaque handle from here on.
constexpr uint64_t kFunctionWindow = kParameterWindow - kWindowBytes;

/// The generic address of a space's address 0.
constexpr uint64_t windowOf(ir::Space space) {
  switch (space) {
    case ir::Space::Shared:
    case ir::Space::SharedCluster:
      return kSharedWindow;
    case ir::Space::Local:
      return kLocalWindow;
    case ir::Space::Const:
      return kConstantWindow;
    case ir::Space::Param:
      return kParameterWindow;
    default:
      return 0;
  }
}

/// A shared address below this is in the block's own memory. Block `rank` of the cluster is at
/// `(rank + 1) * kClusterStride`.
constexpr uint32_t kClusterStride = uint32_t{1} << 24;
/// As on an H100, the first kilobyte of shared memory belongs to the system.
constexpr uint32_t kReservedSharedBytes = 1024;

/// Local memory interleaves the lanes word by word, so that one offset for all lanes is a
/// contiguous access. This is the distance from `Group::local` to a byte of a lane.
constexpr uint64_t localOffset(uint32_t address, unsigned lane) {
  return (uint64_t{address / 4} * 32 + lane) * 4 + address % 4;
}

}  // namespace ocelot::executive
