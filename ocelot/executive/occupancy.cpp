#include "ocelot/executive/occupancy.h"

#include <algorithm>

#include "hydrazine/bits.h"
#include "ocelot/executive/layout.h"

namespace ocelot::executive {

uint64_t maxThreadsPerBlock(const FunctionInfo& kernel, const DeviceProperties& device) {
  uint64_t most = device[DeviceAttribute::MaxThreadsPerBlock];
  for (const auto& bound : {kernel.tuning.maxThreads, kernel.tuning.requiredThreads}) {
    if (bound) most = std::min(most, uint64_t{(*bound)[0]} * (*bound)[1] * (*bound)[2]);
  }
  return most;
}

uint64_t maxDynamicSharedBytes(const FunctionInfo& kernel, const DeviceProperties& device) {
  const uint64_t most = device[DeviceAttribute::MaxSharedMemoryPerBlockOptin];
  return most - std::min<uint64_t>(most, kernel.resources.staticSharedBytes);
}

int residentBlocks(const FunctionInfo& kernel, const DeviceProperties& device, uint64_t threads,
                   uint64_t dynamicSharedBytes) {
  using enum DeviceAttribute;
  const auto limit = [&](DeviceAttribute attribute) -> uint64_t { return device[attribute]; };
  if (threads > limit(MaxThreadsPerBlock) ||
      dynamicSharedBytes > maxDynamicSharedBytes(kernel, device)) {
    return 0;
  }
  const uint64_t lanes = hydrazine::roundUp(threads, limit(WarpSize));
  const uint64_t sharedBytes = hydrazine::roundUp(
      kernel.resources.staticSharedBytes + dynamicSharedBytes + limit(ReservedSharedMemoryPerBlock),
      kSharedGranule);
  return static_cast<int>(
      std::min({limit(MaxBlocksPerMultiprocessor), limit(MaxThreadsPerMultiprocessor) / lanes,
                limit(MaxRegistersPerMultiprocessor) / (lanes * std::max(kernel.registers, 1U)),
                limit(MaxSharedMemoryPerMultiprocessor) / sharedBytes}));
}

}  // namespace ocelot::executive
