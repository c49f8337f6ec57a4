// Device, pinned and registered memory, and what is known of a pointer.

#include <cstring>
#include "hydrazine/bits.h"
#include "ocelot/cuda/driver/api.h"
#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/memory_pool.h"
#include "ocelot/runtime/sharing/shared_memory.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

using ocelot::executive::DeviceAttribute;

namespace {

std::shared_ptr<Allocation> allocationAt(uint64_t address,
                                         Status otherwise = Status::InvalidValue) {
  auto allocation = Allocations::instance().find(address);
  require(allocation != nullptr, otherwise);
  return allocation;
}

template <typename T>
void writeAs(void* data, T value) {
  require(data != nullptr);
  std::memcpy(data, &value, sizeof value);
}

/// With no allocation it writes what `cuPointerGetAttributes` gives for an unknown pointer.
void writePointerAttribute(void* data, CUpointer_attribute attribute, uint64_t address,
                           const Allocation* a) {
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return writeAs<Handle>(data, a ? a->context : 0);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return writeAs<int>(data, !a ? 0 : a->isHost() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return writeAs<uint64_t>(data, a ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return writeAs<uint64_t>(data, a && a->isOnDevice() ? 0 : address);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
      return writeAs<int>(data, a && a->synchronousTransfers);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
      return writeAs<uint64_t>(data, a ? a->id : 0);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return writeAs<int>(data, a && a->kind() == MemoryKind::Managed);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return writeAs<int>(data, a ? a->device : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
      return writeAs<uint64_t>(data, a ? a->address() : 0);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
      return writeAs<uint64_t>(data, a ? a->bytes : 0);
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return writeAs<int>(data, a != nullptr);
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return writeAs<int>(data, a ? static_cast<int>(a->protection.load()) : 0);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return writeAs<Handle>(data, a && a->pool ? a->pool->handle() : 0);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
      return writeAs<int>(data, isExportable(address));
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
      return writeAs<int>(data, 0);
    default:
      fail(Status::InvalidValue);
  }
}

}  // namespace

extern "C" {

CUresult cuMemGetInfo_v2(size_t* free, size_t* total) {
  return driverCall([&] {
    const VisibleDevice& device = usableContext()->visibleDevice();
    if (free) {
      *free = device.adapter().freeMemory();
    }
    if (total) {
      *total = device.properties().totalMemory;
    }
  });
}

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
  return driverCall([&] {
    const auto context = usableContext();
    require(address && bytes != 0);
    *address = allocate(*context, MemoryKind::Device, bytes);
  });
}

CUresult cuMemAllocPitch_v2(CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                            unsigned elementBytes) {
  return driverCall([&] {
    const auto& properties = usableContext()->visibleDevice().properties();
    require(elementBytes == 4 || elementBytes == 8 || elementBytes == 16);
    deref(pitch) = hydrazine::roundUp(width, properties[DeviceAttribute::TextureAlignment]);
    size_t bytes = 0;
    require(*pitch >= width && !__builtin_mul_overflow(*pitch, height, &bytes),
            Status::OutOfMemory);
    return cuMemAlloc_v2(address, bytes);
  });
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  return driverCall([&] {
    const auto context = usableContext();
    if (address != 0) {
      release(*context, address, {MemoryKind::Device, MemoryKind::Managed});
    }
  });
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  return driverCall([&] {
    const auto allocation = allocationAt(address, Status::NotFound);
    if (base) {
      *base = allocation->address();
    }
    if (bytes) {
      *bytes = allocation->bytes;
    }
  });
}

CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return driverCall([&] {
    constexpr unsigned kKnown =
        CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;
    const auto context = usableContext();
    require(pointer && (flags & ~kKnown) == 0);
    // With unified addressing all pinned memory is mapped.
    store(*pointer,
          allocate(*context, MemoryKind::Pinned, bytes, flags | CU_MEMHOSTALLOC_DEVICEMAP));
  });
}

CUresult cuMemAllocHost_v2(void** pointer, size_t bytes) {
  return cuMemHostAlloc(pointer, bytes, 0);
}

CUresult cuMemFreeHost(void* pointer) {
  return driverCall([&] {
    const auto context = usableContext();
    if (pointer) {
      release(*context, addressOf(pointer), {MemoryKind::Pinned});
    }
  });
}

CUresult cuMemHostRegister_v2(void* pointer, size_t bytes, unsigned flags) {
  return driverCall([&] {
    constexpr unsigned kKnown = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP |
                                CU_MEMHOSTREGISTER_IOMEMORY | CU_MEMHOSTREGISTER_READ_ONLY;
    require((flags & ~kKnown) == 0);
    registerHostMemory(*usableContext(), addressOf(pointer), bytes, flags,
                       (flags & CU_MEMHOSTREGISTER_READ_ONLY) == 0);
  });
}

CUresult cuMemHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return cuMemHostRegister_v2(pointer, bytes, flags);
}

CUresult cuMemHostUnregister(void* pointer) {
  return driverCall([&] {
    require(pointer != nullptr);
    allocationAt(addressOf(pointer), Status::HostMemoryNotRegistered);
    release(*usableContext(), addressOf(pointer), {MemoryKind::Registered});
  });
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr* address, void* pointer, unsigned flags) {
  return driverCall([&] {
    require(flags == 0 && !allocationAt(addressOf(pointer))->isOnDevice());
    deref(address) = addressOf(pointer);
  });
}

CUresult cuMemHostGetFlags(unsigned* flags, void* pointer) {
  return driverCall([&] {
    const auto allocation = allocationAt(addressOf(pointer));
    require(allocation->isHost());
    deref(flags) = allocation->flags;
  });
}

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr address) {
  return driverCall([&] {
    const auto allocation = allocationAt(address);
    require(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || !allocation->isOnDevice());
    writePointerAttribute(data, attribute, address, allocation.get());
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** data,
                                CUdeviceptr address) {
  return driverCall([&] {
    require(attributes && data);
    const auto allocation = Allocations::instance().find(address);
    for (unsigned i = 0; i < count; ++i) {
      writePointerAttribute(data[i], attributes[i], address, allocation.get());
    }
  });
}

CUresult cuPointerSetAttribute(const void* value, CUpointer_attribute attribute,
                               CUdeviceptr address) {
  return driverCall([&] {
    require(attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS);
    allocationAt(address)->synchronousTransfers = deref(static_cast<const unsigned*>(value)) != 0;
  });
}

}  // extern "C"
