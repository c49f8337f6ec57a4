// Stream-ordered allocation.

#include "ocelot/cuda/runtime/api.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

extern "C" {

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return contextCall(
      [&] { return cuMemAllocAsync(driverForm<CUdeviceptr*>(pointer), bytes, stream); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return contextCall([&] {
    return cuMemAllocFromPoolAsync(driverForm<CUdeviceptr*>(pointer), bytes, pool, stream);
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return contextCall([&] { return cuMemFreeAsync(addressOf(pointer), stream); });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return runtimeCall([&] { return cuDeviceGetDefaultMemPool(pool, device); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return runtimeCall([&] { return cuDeviceGetMemPool(pool, device); });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return runtimeCall([&] { return cuDeviceSetMemPool(device, pool); });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return runtimeCall(
      [&] { return cuMemPoolCreate(pool, driverForm<const CUmemPoolProps*>(properties)); });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return runtimeCall([&] { return cuMemPoolDestroy(pool); });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes) {
  return runtimeCall([&] { return cuMemPoolTrimTo(pool, bytes); });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return runtimeCall([&] {
    return cuMemPoolGetAttribute(pool, driverForm<CUmemPool_attribute>(attribute), value);
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return runtimeCall([&] {
    return cuMemPoolSetAttribute(pool, driverForm<CUmemPool_attribute>(attribute), value);
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* grants,
                                 size_t count) {
  return runtimeCall(
      [&] { return cuMemPoolSetAccess(pool, driverForm<const CUmemAccessDesc*>(grants), count); });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool,
                                 cudaMemLocation* location) {
  return runtimeCall([&] {
    return cuMemPoolGetAccess(driverForm<CUmemAccess_flags*>(flags), pool,
                              driverForm<CUmemLocation*>(location));
  });
}

}  // extern "C"
