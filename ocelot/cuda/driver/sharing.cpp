// What processes share: IPC handles, shareable memory, and external memory and semaphores.

#include <unistd.h>

#include <cstring>

#include "ocelot/cuda/driver/graph_api.h"
#include "ocelot/runtime/event.h"
#include "ocelot/runtime/memory_pool.h"
#include "ocelot/runtime/sharing/shared_event.h"
#include "ocelot/runtime/sharing/shared_memory.h"
#include "ocelot/runtime/virtual_memory.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

/// What begins a handle, so that other bytes, and a handle of another kind, are refused.
enum class Tag : uint64_t { Memory = 0x0ce107'0001, Event, PoolMemory };

template <typename Name>
struct Tagged {
  Tag tag;
  Name name;
};

template <typename Opaque, typename Name>
void pack(Opaque& handle, Tag tag, const Name& name) {
  const Tagged<Name> tagged{tag, name};
  static_assert(sizeof tagged <= sizeof handle);
  handle = {};
  std::memcpy(&handle, &tagged, sizeof tagged);
}

template <typename Name, typename Opaque>
Name unpack(const Opaque& handle, Tag tag) {
  Tagged<Name> tagged{};
  std::memcpy(static_cast<void*>(&tagged), &handle, sizeof tagged);
  require(tagged.tag == tag);
  return tagged.name;
}

/// `type` is one of `known` kinds, numbered from 1.
void requireDescriptor(bool isDescriptor, unsigned type, unsigned known) {
  require(type >= 1 && type <= known);
  if (!isDescriptor) {
    fail(reportUnsupported("a Windows, Direct3D or NvSci handle"));
  }
}

void requireDescriptor(CUmemAllocationHandleType type) { require(isShareable(type)); }

int descriptorIn(void* handle) { return static_cast<int>(addressOf(handle)); }

}  // namespace

bool ocelot::cuda::isShareable(CUmemAllocationHandleType types) {
  if ((types & ~CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR) != 0) {
    fail(reportUnsupported("a shareable handle other than a POSIX file descriptor"));
  }
  return types != CU_MEM_HANDLE_TYPE_NONE;
}

extern "C" {

CUresult cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr address) {
  return driverCall([&] {
    usableContext();
    pack(deref(handle), Tag::Memory, exportMemory(address));
  });
}

CUresult cuIpcOpenMemHandle_v2(CUdeviceptr* address, CUipcMemHandle handle, unsigned flags) {
  return driverCall([&] {
    require(address && flags <= CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    *address = openMemory(*usableContext(), unpack<MemoryName>(handle, Tag::Memory));
  });
}

CUresult cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle handle, unsigned flags) {
  return cuIpcOpenMemHandle_v2(address, handle, flags);
}

CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
  return driverCall([&] { closeMemory(*usableContext(), address); });
}

CUresult cuIpcGetEventHandle(CUipcEventHandle* handle, CUevent event) {
  return driverCall([&] {
    const auto shared = objectOf<Event>(event)->shared();
    require(shared != nullptr, Status::InvalidHandle);
    pack(deref(handle), Tag::Event, shared->name());
  });
}

CUresult cuIpcOpenEventHandle(CUevent* event, CUipcEventHandle handle) {
  return driverCall([&] {
    const auto context = usableContext();
    require(event != nullptr);
    const auto shared = std::make_shared<SharedEvent>(unpack<FileName>(handle, Tag::Event).open());
    store(*event, publish(std::make_shared<Event>(context, false, shared), context.get()));
  });
}

CUresult cuMemExportToShareableHandle(void* descriptor, CUmemGenericAllocationHandle handle,
                                      CUmemAllocationHandleType type, unsigned long long flags) {
  return driverCall([&] {
    requireDescriptor(type);
    const auto physical = find<PhysicalAllocation>(handle, Status::InvalidValue);
    require(descriptor && flags == 0 && physical->isShareable);
    *static_cast<int*>(descriptor) =
        Descriptor::duplicate(physical->memory->descriptor()).release();
  });
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle* handle, void* descriptor,
                                        CUmemAllocationHandleType type) {
  return driverCall([&] {
    requireDescriptor(type);
    require(handle != nullptr);
    *handle = VirtualMemory::import(currentDevice(), descriptorIn(descriptor));
  });
}

CUresult cuMemPoolExportToShareableHandle(void* descriptor, CUmemoryPool pool,
                                          CUmemAllocationHandleType type,
                                          unsigned long long flags) {
  return driverCall([&] {
    requireDescriptor(type);
    const auto sharing = poolOf(pool)->sharing;
    require(descriptor && flags == 0 && sharing);
    *static_cast<int*>(descriptor) = Descriptor::duplicate(sharing->file.get()).release();
  });
}

CUresult cuMemPoolImportFromShareableHandle(CUmemoryPool* pool, void* descriptor,
                                            CUmemAllocationHandleType type,
                                            unsigned long long flags) {
  return driverCall([&] {
    requireDescriptor(type);
    require(pool && flags == 0);
    auto sharing = SharedPool::import(descriptorIn(descriptor));
    const auto imported = deviceOf(currentDevice()).createPool(0);
    imported->sharing = std::move(sharing);
    store(*pool, imported->handle());
  });
}

CUresult cuMemPoolExportPointer(CUmemPoolPtrExportData* data, CUdeviceptr address) {
  return driverCall([&] { pack(deref(data), Tag::PoolMemory, exportPoolMemory(address)); });
}

CUresult cuMemPoolImportPointer(CUdeviceptr* address, CUmemoryPool pool,
                                CUmemPoolPtrExportData* data) {
  return driverCall([&] {
    require(address != nullptr);
    *address = importPoolMemory(*usableContext(), *poolOf(pool),
                                unpack<MemoryName>(deref(data), Tag::PoolMemory));
  });
}

CUresult cuImportExternalMemory(CUexternalMemory* memory,
                                const CUDA_EXTERNAL_MEMORY_HANDLE_DESC* description) {
  return driverCall([&] {
    // CUDA 12 has no name for it.
    constexpr unsigned kDmaBufferType = 9;
    const auto context = usableContext();
    const unsigned type = deref(description).type;
    requireDescriptor(type == CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD || type == kDmaBufferType,
                      type, kDmaBufferType);
    require(memory && description->flags <= CUDA_EXTERNAL_MEMORY_DEDICATED);
    store(*memory,
          publish(std::make_shared<ExternalMemory>(description->handle.fd, description->size),
                  context.get()));
  });
}

CUresult cuExternalMemoryGetMappedBuffer(CUdeviceptr* address, CUexternalMemory memory,
                                         const CUDA_EXTERNAL_MEMORY_BUFFER_DESC* part) {
  return driverCall([&] {
    require(address && deref(part).flags == 0);
    *address = objectOf<ExternalMemory>(memory)->map(*usableContext(), part->offset, part->size);
  });
}

CUresult cuDestroyExternalMemory(CUexternalMemory memory) {
  return driverCall([&] { withdraw(*objectOf<ExternalMemory>(memory)); });
}

CUresult cuImportExternalSemaphore(CUexternalSemaphore* semaphore,
                                   const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC* description) {
  return driverCall([&] {
    const auto context = usableContext();
    const auto type = deref(description).type;
    const bool timeline = type == CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD;
    requireDescriptor(timeline || type == CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD, type,
                      CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_WIN32);
    require(semaphore && description->flags == 0);
    const int file = description->handle.fd;
    const auto kind = timeline ? Semaphore::Kind::Timeline : Semaphore::Kind::Binary;
    store(*semaphore, publish(std::make_shared<Semaphore>(file, kind), context.get()));
    // An import that succeeds takes the descriptor over.
    close(file);
  });
}

CUresult cuSignalExternalSemaphoresAsync(const CUexternalSemaphore* semaphores,
                                         const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS* parameters,
                                         unsigned count, CUstream stream) {
  return driverCall([&] {
    streamOf(stream)->enqueue(SignalOperation{semaphoreValues(semaphores, parameters, count)});
  });
}

CUresult cuWaitExternalSemaphoresAsync(const CUexternalSemaphore* semaphores,
                                       const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS* parameters,
                                       unsigned count, CUstream stream) {
  return driverCall([&] {
    streamOf(stream)->enqueue(AwaitOperation{semaphoreValues(semaphores, parameters, count)});
  });
}

CUresult cuDestroyExternalSemaphore(CUexternalSemaphore semaphore) {
  return driverCall([&] { withdraw(*objectOf<Semaphore>(semaphore)); });
}

}  // extern "C"
