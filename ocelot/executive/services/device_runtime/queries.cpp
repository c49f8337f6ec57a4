#include <algorithm>

#include "ocelot/executive/fault.h"
#include "ocelot/executive/occupancy.h"
#include "ocelot/executive/services/device_runtime/call.h"

namespace ocelot::executive {
namespace {

/// The errors that these functions can return.
constexpr std::pair<Status, const char*> kErrorNames[] = {
    {Status::Success, "cudaSuccess"},
    {Status::InvalidValue, "cudaErrorInvalidValue"},
    {Status::OutOfMemory, "cudaErrorMemoryAllocation"},
    {Status::InvalidConfiguration, "cudaErrorInvalidConfiguration"},
    {Status::InvalidPitch, "cudaErrorInvalidPitchValue"},
    {Status::InvalidCopyDirection, "cudaErrorInvalidMemcpyDirection"},
    {Status::SyncDepthExceeded, "cudaErrorSyncDepthExceeded"},
    {Status::LaunchPendingCountExceeded, "cudaErrorLaunchPendingCountExceeded"},
    {Status::InvalidDeviceFunction, "cudaErrorInvalidDeviceFunction"},
    {Status::InvalidDevice, "cudaErrorInvalidDevice"},
    {Status::UnsupportedLimit, "cudaErrorUnsupportedLimit"},
    {Status::InvalidHandle, "cudaErrorInvalidResourceHandle"},
    {Status::InvalidClusterSize, "cudaErrorInvalidClusterSize"},
};

/// The start of `cudaFuncAttributes`, which is all that a kernel is told.
struct FunctionAttributes {
  uint64_t sharedBytes;
  uint64_t constantBytes;
  uint64_t localBytes;
  uint32_t maxThreadsPerBlock;
  uint32_t registers;
  uint32_t ptxVersion;
  uint32_t binaryVersion;
};

void peekAtLastError(const RuntimeCall& call) {
  call.setResult(static_cast<uint64_t>(call.grid().lastError(call.thread())));
}

void getLastError(const RuntimeCall& call) {
  peekAtLastError(call);
  call.grid().setLastError(call.thread(), Status::Success);
}

void getErrorName(const RuntimeCall& call) {
  const auto* found = std::ranges::find(kErrorNames, static_cast<Status>(call[0]),
                                        &std::pair<Status, const char*>::first);
  if (found == std::end(kErrorNames)) {
    throw Fault(FaultKind::Unsupported,
                "kernels cannot look up the error code " + std::to_string(call[0]));
  }
  call.setResult(call.runtime().intern(found->second));
}

void getErrorString(const RuntimeCall& call) {
  if (const char* text = describeError(static_cast<int>(call[0]))) {
    call.setResult(call.runtime().intern(text));
  } else {
    getErrorName(call);
  }
}

void getDevice(const RuntimeCall& call) {
  call.store<uint32_t>(0, call.runtime().host().ordinal());
}

void getDeviceCount(const RuntimeCall& call) {
  call.store<uint32_t>(0, call.runtime().host().deviceCount());
}

/// (result, attribute, device). A kernel can ask only about its own device.
void getAttribute(const RuntimeCall& call) {
  const DeviceRuntime::Host& host = call.runtime().host();
  require(call[2] == host.ordinal(), Status::InvalidDevice);
  require(call[1] != 0 && call[1] < DeviceProperties::kAttributeCount);
  call.store(0, host.properties().attributes[call[1]]);
}

/// (result, limit)
void getLimit(const RuntimeCall& call) {
  require(call[1] <= static_cast<uint64_t>(Limit::PersistingL2Bytes), Status::UnsupportedLimit);
  call.store(0, call.runtime().host().limit(static_cast<Limit>(call[1])));
}

/// (result, kernel)
void getFunctionAttributes(const RuntimeCall& call) {
  const auto function = kernelArgument(call, 1);
  const FunctionInfo& kernel = function->info();
  const DeviceProperties& device = call.runtime().host().properties();
  call.store(0, FunctionAttributes{kernel.resources.staticSharedBytes,
                                   kernel.resources.constantBytes, kernel.resources.localBytes,
                                   static_cast<uint32_t>(maxThreadsPerBlock(kernel, device)),
                                   kernel.registers, kernel.architecture, device.capability()});
}

/// (result, kernel, threads, shared bytes)
void getOccupancy(const RuntimeCall& call) {
  require(call[2] != 0);
  call.store(0, residentBlocks(kernelArgument(call, 1)->info(), call.runtime().host().properties(),
                               call[2], call[3]));
}

constexpr RuntimeFunction kFunctions[] = {
    {"GetLastError", getLastError},
    {"PeekAtLastError", peekAtLastError},
    {"GetErrorName", getErrorName, true},
    {"GetErrorString", getErrorString, true},
    {"GetDevice", getDevice},
    {"GetDeviceCount", getDeviceCount},
    {"DeviceGetAttribute", getAttribute},
    {"DeviceGetLimit", getLimit},
    {"FuncGetAttributes", getFunctionAttributes},
    {"OccupancyMaxActiveBlocksPerMultiprocessor", getOccupancy},
    {"OccupancyMaxActiveBlocksPerMultiprocessorWithFlags", getOccupancy},
};

}  // namespace

std::span<const RuntimeFunction> queryFunctions() { return kFunctions; }

}  // namespace ocelot::executive
