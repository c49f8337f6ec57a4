// Functions that CUDA 13 has dropped, or has with other parameters.

#include <cstring>

#include "ocelot/cuda/runtime12/api.h"

using namespace ocelot::cuda;

extern "C" {

cudaError_t cudaRuntimeGetVersion(int* version) {
  return remember(guarded([&] { deref(version) = CUDART_VERSION; }));
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* outcome) {
  return cudaGetDriverEntryPointByVersion(name, function, CUDART_VERSION, flags, outcome);
}

/// Takes CUDA 11's structure, which 12's begins with.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  cudaDeviceProp all;
  const cudaError_t result = cudaGetDeviceProperties_v2(properties ? &all : nullptr, device);
  if (result == cudaSuccess) {
    std::memcpy(properties, &all, offsetof(cudaDeviceProp, hostRegisterSupported));
  }
  return result;
}

cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
  return contextCall([&] {
    return cuMemAdvise(addressOf(pointer), bytes, driverForm<CUmem_advise>(advice), device);
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                                 cudaStream_t stream) {
  return contextCall([&] { return cuMemPrefetchAsync(addressOf(pointer), bytes, device, stream); });
}

cudaError_t ocelot_13_cudaMemcpyBatchAsync(void* const* to, const void* const* from,
                                           const size_t* sizes, size_t count,
                                           cudaMemcpyAttributes* attributes, size_t* firstCopies,
                                           size_t attributeCount, cudaStream_t stream);

/// Which copy has failed is not known, and `SIZE_MAX` says so.
cudaError_t cudaMemcpyBatchAsync(void** to, void** from, size_t* sizes, size_t count,
                                 cudaMemcpyAttributes* attributes, size_t* firstCopies,
                                 size_t attributeCount, size_t* failedCopy, cudaStream_t stream) {
  const cudaError_t result = ocelot_13_cudaMemcpyBatchAsync(to, from, sizes, count, attributes,
                                                            firstCopies, attributeCount, stream);
  if (result != cudaSuccess && failedCopy) {
    *failedCopy = SIZE_MAX;
  }
  return result;
}

cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }

cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) {
  return cudaDeviceGetLimit(value, limit);
}

cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
  return cudaDeviceSetLimit(limit, value);
}

cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* config) {
  return cudaDeviceGetCacheConfig(config);
}

cudaError_t cudaThreadSetCacheConfig(cudaFuncCache config) {
  return cudaDeviceSetCacheConfig(config);
}

/// These convert only for devices without double precision.
cudaError_t cudaSetDoubleForDevice(double* /*value*/) {
  return contextCall([] {});
}

cudaError_t cudaSetDoubleForHost(double* value) { return cudaSetDoubleForDevice(value); }

}  // extern "C"
