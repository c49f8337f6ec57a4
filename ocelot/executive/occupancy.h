#pragma once

#include <cstdint>

#include "ocelot/executive/device.h"

/// How much of a kernel fits a device.
namespace ocelot::executive {

/// The device's limit, or less if the kernel has launch bounds.
uint64_t maxThreadsPerBlock(const FunctionInfo& kernel, const DeviceProperties& device);

/// The most that a kernel can opt in to.
uint64_t maxDynamicSharedBytes(const FunctionInfo& kernel, const DeviceProperties& device);

/// How many such blocks a multiprocessor holds at once; 0 if one is too large. `threads` is not 0.
int residentBlocks(const FunctionInfo& kernel, const DeviceProperties& device, uint64_t threads,
                   uint64_t dynamicSharedBytes);

}  // namespace ocelot::executive
