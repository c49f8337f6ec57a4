// Allocation of every kind, and what is known of a pointer.

#include "ocelot/cuda/runtime/api.h"
#include "ocelot/runtime/allocations.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

CUdeviceptr* asDevicePointer(void** pointer) { return driverForm<CUdeviceptr*>(pointer); }

cudaMemoryType typeOf(const Allocation& allocation) {
  if (allocation.isHost()) {
    return cudaMemoryTypeHost;
  }
  return allocation.isOnDevice() ? cudaMemoryTypeDevice : cudaMemoryTypeManaged;
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return contextCall([&] {
    void*& result = deref(pointer) = nullptr;
    store(result, allocate(*usableContext(), MemoryKind::Device, bytes));
  });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return contextCall([&] {
    deref(pointer) = nullptr;
    deref(pitch) = 0;
    return width == 0 || height == 0
               ? CUDA_SUCCESS
               : cuMemAllocPitch_v2(asDevicePointer(pointer), pitch, width, height, 4);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* volume, cudaExtent extent) {
  return contextCall([&] {
    deref(volume) = {.xsize = extent.width, .ysize = extent.height};
    size_t rows = 0;
    require(!__builtin_mul_overflow(extent.height, extent.depth, &rows), Status::OutOfMemory);
    return cudaMallocPitch(&volume->ptr, &volume->pitch, extent.width, rows);
  });
}

cudaError_t cudaFree(void* pointer) {
  return contextCall([&] { return cuMemFree_v2(addressOf(pointer)); });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return contextCall([&] { return cuMemGetInfo_v2(free, total); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return contextCall([&] { return cuMemHostAlloc(pointer, bytes, flags); });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return cudaHostAlloc(pointer, bytes, 0);
}

cudaError_t cudaFreeHost(void* pointer) {
  return contextCall([&] { return cuMemFreeHost(pointer); });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return contextCall([&] { return cuMemHostRegister_v2(pointer, bytes, flags); });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return contextCall([&] { return cuMemHostUnregister(pointer); });
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) {
  return contextCall(
      [&] { return cuMemHostGetDevicePointer_v2(asDevicePointer(device), host, flags); });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return contextCall([&] { return cuMemHostGetFlags(flags, pointer); });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return runtimeCall([&] {
    void* same = const_cast<void*>(pointer);
    deref(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
    if (const auto allocation = Allocations::instance().find(addressOf(pointer))) {
      *attributes = {typeOf(*allocation), allocation->device, same,
                     allocation->isOnDevice() ? nullptr : same};
    }
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return contextCall([&] {
    deref(pointer) = nullptr;
    return bytes == 0 ? CUDA_SUCCESS : cuMemAllocManaged(asDevicePointer(pointer), bytes, flags);
  });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return contextCall([&] {
    return cuMemAdvise_v2(addressOf(pointer), bytes, driverForm<CUmem_advise>(advice),
                          driverForm<CUmemLocation>(location));
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream) {
  return contextCall([&] {
    return cuMemPrefetchAsync_v2(addressOf(pointer), bytes, driverForm<CUmemLocation>(location),
                                 flags, stream);
  });
}

cudaError_t cudaMemRangeGetAttribute(void* data, size_t dataBytes, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t bytes) {
  return contextCall([&] {
    return cuMemRangeGetAttribute(data, dataBytes, driverForm<CUmem_range_attribute>(attribute),
                                  addressOf(pointer), bytes);
  });
}

cudaError_t cudaMemRangeGetAttributes(void** data, size_t* dataBytes,
                                      cudaMemRangeAttribute* attributes, size_t count,
                                      const void* pointer, size_t bytes) {
  return contextCall([&] {
    return cuMemRangeGetAttributes(data, dataBytes, driverForm<CUmem_range_attribute*>(attributes),
                                   count, addressOf(pointer), bytes);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned flags) {
  return contextCall(
      [&] { return cuStreamAttachMemAsync(stream, addressOf(pointer), bytes, flags); });
}

}  // extern "C"
