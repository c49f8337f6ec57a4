// The last error, the names of errors, versions, and finding driver functions by name.

#include <utility>
#include "ocelot/cuda/runtime/api.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

constexpr const char* kUnknownError = "unrecognized error code";

}  // namespace

extern "C" {

cudaError_t cudaGetLastError() {
  return static_cast<cudaError_t>(std::exchange(ThreadState::get().lastError, Status::Success));
}

cudaError_t cudaPeekAtLastError() { return static_cast<cudaError_t>(ThreadState::get().lastError); }

const char* cudaGetErrorName(cudaError_t error) {
#define OCELOT_ERROR(name) \
  if (error == name) return #name;
#include <errors.inc>
#undef OCELOT_ERROR
  return kUnknownError;
}

const char* cudaGetErrorString(cudaError_t error) {
  const char* text = describeError(error);
  return text ? text : cudaGetErrorName(error);
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return remember(guarded([&] { deref(version) = CUDART_VERSION; }));
}

cudaError_t cudaDriverGetVersion(int* version) {
  return remember(static_cast<Status>(cuDriverGetVersion(version)));
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long flags,
                                             cudaDriverEntryPointQueryResult* outcome) {
  return runtimeCall([&] {
    if (flags == cudaEnableDefault && ThreadState::get().perThreadDefaultStream) {
      flags = cudaEnablePerThreadDefaultStream;
    }
    return cuGetProcAddress_v2(name, function, static_cast<int>(version), flags,
                               driverForm<CUdriverProcAddressQueryResult*>(outcome));
  });
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* outcome) {
  return cudaGetDriverEntryPointByVersion(name, function, CUDART_VERSION, flags, outcome);
}

/// No profiler is attached, which is when these do nothing on a GPU too.
cudaError_t cudaProfilerStart() {
  return contextCall([] {});
}

cudaError_t cudaProfilerStop() { return cudaProfilerStart(); }

}  // extern "C"
