// Stream-ordered allocation.

#include <span>
#include "ocelot/cuda/driver/api.h"
#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/memory_pool.h"
#include "ocelot/runtime/sharing/shared_memory.h"
#include "ocelot/runtime/stream.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

void allocateFrom(std::shared_ptr<MemoryPool> pool, CUdeviceptr* address, size_t bytes,
                  Stream& stream) {
  require(address != nullptr);
  uint64_t result = 0;
  if (bytes != 0) {
    stream.enqueue(AllocateOperation{std::move(pool), bytes, &result});
  }
  *address = result;
}

std::atomic<bool>* switchOf(MemoryPool& pool, CUmemPool_attribute attribute) {
  switch (attribute) {
    case CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES:
      return &pool.reuseFollowingEvents;
    case CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC:
      return &pool.reuseOpportunistically;
    case CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES:
      return &pool.reuseWithNewDependencies;
    default:
      return nullptr;
  }
}

uint64_t amountOf(const MemoryPool& pool, CUmemPool_attribute attribute) {
  switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:
      return pool.releaseThreshold;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT:
      return pool.usage().reserved;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
      return pool.usage().reservedHigh;
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT:
      return pool.usage().used;
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH:
      return pool.usage().usedHigh;
    default:
      fail(Status::InvalidValue);
  }
}

}  // namespace

extern "C" {

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream stream) {
  return driverCall([&] {
    const auto target = streamOf(stream);
    allocateFrom(target->context().visibleDevice().currentPool(), address, bytes, *target);
  });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool pool,
                                 CUstream stream) {
  return driverCall([&] { allocateFrom(poolOf(pool), address, bytes, *streamOf(stream)); });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return driverCall([&] {
    const auto target = streamOf(stream);
    const auto allocation = Allocations::instance().find(address);
    require(!allocation || allocation->kind() != MemoryKind::Managed, Status::NotSupported);
    if (address != 0) {
      target->enqueue(FreeOperation{address});
    }
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return driverCall([&] { store(deref(pool), deviceOf(device).defaultPool()->handle()); });
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  return driverCall([&] { store(deref(pool), deviceOf(device).currentPool()->handle()); });
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
  return driverCall([&] { deviceOf(device).setCurrentPool(poolOf(pool)); });
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return driverCall([&] {
    require(pool && deref(properties).allocType != CU_MEM_ALLOCATION_TYPE_INVALID);
    if (properties->allocType != CU_MEM_ALLOCATION_TYPE_PINNED) {
      fail(reportUnsupported("a managed pool"));
    }
    const auto sharing = isShareable(properties->handleTypes) ? SharedPool::create() : nullptr;
    const auto created = deviceOf(properties->location).createPool(properties->maxSize);
    created->sharing = sharing;
    store(*pool, created->handle());
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  return driverCall([&] { deviceOf(poolOf(pool)->device()).destroyPool(poolOf(pool)); });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t bytes) {
  return driverCall([&] { poolOf(pool)->trimTo(bytes); });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  return driverCall([&] {
    if (const auto* setting = switchOf(*poolOf(pool), attribute)) {
      deref(static_cast<int*>(value)) = *setting;
    } else {
      deref(static_cast<uint64_t*>(value)) = amountOf(*poolOf(pool), attribute);
    }
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return driverCall([&] {
    const auto pool = poolOf(handle);
    if (auto* setting = switchOf(*pool, attribute)) {
      *setting = deref(static_cast<int*>(value)) != 0;
      return;
    }
    const uint64_t amount = deref(static_cast<uint64_t*>(value));
    if (attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) {
      pool->releaseThreshold = amount;
    } else if (attribute == CU_MEMPOOL_ATTR_USED_MEM_HIGH && amount == 0) {
      pool->resetUsedHigh();
    } else {
      require(attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH && amount == 0);
      pool->resetReservedHigh();
    }
  });
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc* grants, size_t count) {
  return driverCall([&] {
    for (const CUmemAccessDesc& grant : std::span(&deref(grants), count)) {
      poolOf(pool)->setAccess(deviceOf(grant.location).ordinal(), protectionOf(grant.flags));
    }
  });
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool pool, CUmemLocation* location) {
  return driverCall([&] {
    const int device = deviceOf(deref(location)).ordinal();
    deref(flags) = static_cast<CUmemAccess_flags>(poolOf(pool)->accessOf(device));
  });
}

}  // extern "C"
