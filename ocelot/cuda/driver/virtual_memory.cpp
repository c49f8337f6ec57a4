// Reserving addresses, and mapping physical memory into them.

#include "ocelot/runtime/virtual_memory.h"
#include <span>
#include "ocelot/cuda/driver/api.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

std::shared_ptr<PhysicalAllocation> physicalOf(CUmemGenericAllocationHandle handle) {
  return find<PhysicalAllocation>(handle, Status::InvalidValue);
}

int deviceFor(const CUmemAllocationProp& properties) {
  require(properties.type == CU_MEM_ALLOCATION_TYPE_PINNED);
  return deviceOf(properties.location).ordinal();
}

}  // namespace

extern "C" {

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags option) {
  return driverCall([&] {
    deviceFor(deref(properties));
    require(static_cast<unsigned>(option) <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
    deref(bytes) = ocelot::executive::Adapter::kGranularity;
  });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t alignment,
                             CUdeviceptr preferred, unsigned long long flags) {
  return driverCall([&] {
    require(address && flags == 0);
    *address = VirtualMemory::instance().reserve(bytes, alignment, preferred);
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  return driverCall([&] { VirtualMemory::instance().unreserve(address, bytes); });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes,
                     const CUmemAllocationProp* properties, unsigned long long flags) {
  return driverCall([&] {
    require(handle && flags == 0);
    const bool shareable = isShareable(deref(properties).requestedHandleTypes);
    *handle = VirtualMemory::create(deviceFor(*properties), bytes, shareable);
    physicalOf(*handle)->isCompressible =
        properties->allocFlags.compressionType == CU_MEM_ALLOCATION_COMP_GENERIC;
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return driverCall([&] { VirtualMemory::instance().release(*physicalOf(handle)); });
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  return driverCall([&] {
    require(handle != nullptr);
    *handle = VirtualMemory::instance().retain(addressOf(address));
  });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties,
                                                CUmemGenericAllocationHandle handle) {
  return driverCall([&] {
    deref(properties) = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                         .requestedHandleTypes = physicalOf(handle)->isShareable
                                                     ? CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR
                                                     : CU_MEM_HANDLE_TYPE_NONE,
                         .location = {CU_MEM_LOCATION_TYPE_DEVICE, physicalOf(handle)->device}};
    if (physicalOf(handle)->isCompressible) {
      properties->allocFlags.compressionType = CU_MEM_ALLOCATION_COMP_GENERIC;
    }
  });
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags) {
  return driverCall([&] {
    require(flags == 0);
    require(offset == 0, Status::NotSupported);
    VirtualMemory::instance().map(address, bytes, physicalOf(handle));
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  return driverCall([&] { VirtualMemory::instance().unmap(address, bytes); });
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc* grants,
                        size_t count) {
  return driverCall([&] {
    require(grants && count != 0);
    for (const CUmemAccessDesc& grant : std::span(grants, count)) {
      VirtualMemory::instance().setAccess(address, bytes, deviceOf(grant.location).ordinal(),
                                          protectionOf(grant.flags));
    }
  });
}

CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location,
                        CUdeviceptr address) {
  return driverCall([&] {
    const int device = deviceOf(deref(location)).ordinal();
    deref(flags) = static_cast<unsigned>(VirtualMemory::instance().accessOf(address, device));
  });
}

}  // extern "C"
