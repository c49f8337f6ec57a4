#include <fmt/core.h>

#include "ocelot/api/boundary.h"
#include "ocelot/api/ocelot.h"
#include "ocelot/executive/worker_limit.h"
#include "ocelot/runtime/context_switch.h"
#include "ocelot/runtime/thread_state.h"

namespace ocelot {
namespace {

using api::fail;
using api::Status;
using runtime::Platform;
using runtime::ThreadState;

runtime::VisibleDevice& deviceNumbered(int64_t ordinal) {
  const int count = Platform::get().deviceCount();
  if (ordinal < 0 || ordinal >= count) {
    fail(Status::InvalidDevice,
         fmt::format("there is no device {}; the last is {}", ordinal, count - 1));
  }
  return Platform::get().device(static_cast<int>(ordinal));
}

DeviceProperties publicForm(const executive::DeviceProperties& device) {
  using enum executive::DeviceAttribute;
  return {.name = device.name,
          .major = device[ComputeCapabilityMajor],
          .minor = device[ComputeCapabilityMinor],
          .multiProcessorCount = device[MultiprocessorCount],
          .warpSize = device[WarpSize],
          .maxThreadsPerBlock = device[MaxThreadsPerBlock],
          .maxThreadsDim = {device[MaxBlockDimX], device[MaxBlockDimY], device[MaxBlockDimZ]},
          .maxGridSize = {device[MaxGridDimX], device[MaxGridDimY], device[MaxGridDimZ]},
          .regsPerBlock = device[MaxRegistersPerBlock],
          .sharedMemPerBlock = static_cast<size_t>(device[MaxSharedMemoryPerBlock]),
          .totalConstMem = static_cast<size_t>(device[TotalConstantMemory]),
          .totalGlobalMem = device.totalMemory};
}

}  // namespace

DeviceProperties getDeviceProperties(int device) {
  return api::deviceCall([&] {
    return publicForm(
        deviceNumbered(device == -1 ? runtime::currentDevice() : device).properties());
  });
}

PointerMap contextSwitch(unsigned destination, unsigned source) {
  return api::deviceCall([&] {
    PointerMap pointers;
    for (const auto& [from, to] :
         runtime::switchContext(deviceNumbered(destination), deviceNumbered(source))) {
      pointers[reinterpret_cast<void*>(from)] = reinterpret_cast<void*>(to);
    }
    return pointers;
  });
}

void limitWorkerThreads(unsigned limit) {
  api::guarded([&] {
    if (limit == 0) fail(Status::InvalidValue, "a launch needs at least one thread");
    executive::workerLimit = limit;
  });
}

void clearErrors() { ThreadState::get().lastError = Status::Success; }

void reset() {
  api::deviceCall([] {
    clearTraceGenerators();
    const Platform& platform = Platform::get();
    for (int ordinal = 0; ordinal < platform.deviceCount(); ++ordinal) {
      platform.device(ordinal).resetPrimary();
    }
    api::forgetConfiguredCalls();
    clearErrors();
  });
}

}  // namespace ocelot
