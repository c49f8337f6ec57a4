#pragma once

#include <cuda_runtime.h>

#include "ocelot/api/launch.h"

// The toolkit no longer has these functions. Here they prepare `ocelot::launch(module, kernel)`.

inline cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t sharedBytes = 0,
                                     cudaStream_t stream = nullptr) {
  return static_cast<cudaError_t>(ocelot::configureCall({grid, block, sharedBytes, stream}));
}

inline cudaError_t cudaSetupArgument(const void* argument, size_t bytes, size_t offset) {
  return static_cast<cudaError_t>(ocelot::setupArgument(argument, bytes, offset));
}

template <typename T>
cudaError_t cudaSetupArgument(T argument, size_t offset) {
  return cudaSetupArgument(&argument, sizeof argument, offset);
}
