// What processes share: IPC handles, shareable pools, and external memory and semaphores.

#include "ocelot/cuda/runtime/forward_call.h"

using namespace ocelot::cuda;

extern "C" {

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* pointer) {
  return forwardCall(cuIpcGetMemHandle, handle, addressOf(pointer));
}

cudaError_t cudaIpcOpenMemHandle(void** pointer, cudaIpcMemHandle_t handle, unsigned flags) {
  return forwardCall(cuIpcOpenMemHandle_v2, pointer, handle, flags);
}

cudaError_t cudaIpcCloseMemHandle(void* pointer) {
  return forwardCall(cuIpcCloseMemHandle, addressOf(pointer));
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t* handle, cudaEvent_t event) {
  return forwardCall(cuIpcGetEventHandle, handle, event);
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t* event, cudaIpcEventHandle_t handle) {
  return forwardCall(cuIpcOpenEventHandle, event, handle);
}

cudaError_t cudaMemPoolExportToShareableHandle(void* descriptor, cudaMemPool_t pool,
                                               cudaMemAllocationHandleType type, unsigned flags) {
  return forwardCall(cuMemPoolExportToShareableHandle, descriptor, pool, type, flags);
}

cudaError_t cudaMemPoolImportFromShareableHandle(cudaMemPool_t* pool, void* descriptor,
                                                 cudaMemAllocationHandleType type, unsigned flags) {
  return forwardCall(cuMemPoolImportFromShareableHandle, pool, descriptor, type, flags);
}

cudaError_t cudaMemPoolExportPointer(cudaMemPoolPtrExportData* data, void* pointer) {
  return forwardCall(cuMemPoolExportPointer, data, addressOf(pointer));
}

cudaError_t cudaMemPoolImportPointer(void** pointer, cudaMemPool_t pool,
                                     cudaMemPoolPtrExportData* data) {
  return forwardCall(cuMemPoolImportPointer, pointer, pool, data);
}

// The three descriptions below are shorter in CUDA 12 than the driver's, so they are copied.

cudaError_t cudaImportExternalMemory(cudaExternalMemory_t* memory,
                                     const cudaExternalMemoryHandleDesc* description) {
  return contextCall([&] {
    const CUDA_EXTERNAL_MEMORY_HANDLE_DESC converted{
        driverForm<CUexternalMemoryHandleType>(deref(description).type),
        {description->handle.fd},
        description->size,
        description->flags};
    return cuImportExternalMemory(reinterpret_cast<CUexternalMemory*>(memory), &converted);
  });
}

cudaError_t cudaExternalMemoryGetMappedBuffer(void** pointer, cudaExternalMemory_t memory,
                                              const cudaExternalMemoryBufferDesc* part) {
  return contextCall([&] {
    const CUDA_EXTERNAL_MEMORY_BUFFER_DESC converted{deref(part).offset, part->size, part->flags};
    return cuExternalMemoryGetMappedBuffer(driverForm<CUdeviceptr*>(pointer),
                                           reinterpret_cast<CUexternalMemory>(memory), &converted);
  });
}

cudaError_t cudaImportExternalSemaphore(cudaExternalSemaphore_t* semaphore,
                                        const cudaExternalSemaphoreHandleDesc* description) {
  return contextCall([&] {
    const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC converted{
        driverForm<CUexternalSemaphoreHandleType>(deref(description).type),
        {description->handle.fd},
        description->flags};
    return cuImportExternalSemaphore(driverForm<CUexternalSemaphore*>(semaphore), &converted);
  });
}

cudaError_t cudaDestroyExternalMemory(cudaExternalMemory_t memory) {
  return forwardCall(cuDestroyExternalMemory, reinterpret_cast<CUexternalMemory>(memory));
}

cudaError_t cudaDestroyExternalSemaphore(cudaExternalSemaphore_t semaphore) {
  return forwardCall(cuDestroyExternalSemaphore, reinterpret_cast<CUexternalSemaphore>(semaphore));
}

cudaError_t cudaSignalExternalSemaphoresAsync(const cudaExternalSemaphore_t* semaphores,
                                              const cudaExternalSemaphoreSignalParams* parameters,
                                              unsigned count, cudaStream_t stream) {
  return forwardCall(cuSignalExternalSemaphoresAsync, semaphores, parameters, count, stream);
}

cudaError_t cudaWaitExternalSemaphoresAsync(const cudaExternalSemaphore_t* semaphores,
                                            const cudaExternalSemaphoreWaitParams* parameters,
                                            unsigned count, cudaStream_t stream) {
  return forwardCall(cuWaitExternalSemaphoresAsync, semaphores, parameters, count, stream);
}

}  // extern "C"
