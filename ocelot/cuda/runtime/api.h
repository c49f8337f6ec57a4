#pragma once

#include <cuda_runtime_api.h>

#include <bit>
#include <optional>

#include "ocelot/cuda/driver/api.h"
#include "ocelot/runtime/transfers.h"

/// The sources of this folder are compiled against the headers of CUDA 13. The runtime of CUDA 12
/// shares their code: see ../runtime12/api.h.
extern "C" {

// The toolkit declares this for nvcc alone.
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               size_t sharedBytes, cudaStream_t stream);

}  // extern "C"

namespace ocelot::cuda {

/// Makes a failure the thread's last error.
inline cudaError_t remember(Status status) {
  if (status != Status::Success && status != Status::NotReady) {
    runtime::ThreadState::get().lastError = status;
  }
  return static_cast<cudaError_t>(status);
}

/// The body of a runtime function that needs no context. It may return a driver function's result.
template <typename Body>
cudaError_t runtimeCall(const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  return remember(guarded([&] {
    runtime::Platform::initialise();
    const runtime::ApiCall call(function);
    return body();
  }));
}

/// The body of one that does. The context is opened and made current first.
template <typename Body>
cudaError_t contextCall(const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  return runtimeCall(
      [&] {
        runtime::bindRuntimeContext();
        return body();
      },
      function);
}

/// The driver's type for a value of the runtime's that has the same layout and meaning.
template <typename To, typename From>
To driverForm(From value) {
  if constexpr (std::is_pointer_v<To> && std::is_pointer_v<From>) {
    static_assert(sizeof(*To{}) == sizeof(*value));
    return reinterpret_cast<To>(value);
  } else {
    return std::bit_cast<To>(value);
  }
}

/// A device's primary context, opened if need be.
inline CUcontext primaryOf(int device) {
  return reinterpret_cast<CUcontext>(deviceOf(device).usePrimary()->handle());
}

/// The handle for a kernel that is given by its host stub, or by a handle already.
CUfunction functionHandle(const void* function);

/// A stream for the asynchronous form of a call, and none for the synchronous one.
using Order = std::optional<cudaStream_t>;

inline Handle streamIn(Order order) { return handleOf(order.value_or(nullptr)); }
inline runtime::Timing timingOf(Order order) {
  return order ? runtime::Timing::Asynchronous : runtime::Timing::Synchronous;
}

inline runtime::Place pitchedPlace(const cudaPitchedPtr& volume, const cudaPos& position = {}) {
  return {addressOf(volume.ptr), volume.pitch, volume.ysize, position.x, position.y, position.z};
}

/// `cudaMemcpy3D` with an array at one end or both.
cudaError_t copyWithArray(const cudaMemcpy3DParms& copy, Order order);

/// One end of a copy, which must lie within a variable. `wrongKind` is the kind, besides host to
/// host, that would put the variable on the host.
const void* inVariable(const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                       cudaMemcpyKind wrongKind);

/// Marks the ends of a copy that `kind` says are on the device. Throws for an unknown kind.
void applyCopyKind(cudaMemcpyKind kind, runtime::Place& destination, runtime::Place& source);

}  // namespace ocelot::cuda
