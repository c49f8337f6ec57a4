// Managed memory. Advice is checked and remembered here, and passed on to the device as a hint.

#include <algorithm>
#include <span>
#include "ocelot/cuda/driver/api.h"
#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/managed_advice.h"
#include "ocelot/runtime/stream.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

using Advice = ManagedAdvice::Advice;

namespace {

std::shared_ptr<ManagedAdvice> adviceFor(uint64_t address, uint64_t bytes) {
  const auto allocation = Allocations::instance().find(address);
  require(allocation && allocation->advice && bytes != 0 &&
          bytes <= allocation->address() + allocation->bytes - address);
  return allocation->advice;
}

int placeOf(const CUmemLocation& location) {
  require(location.type >= CU_MEM_LOCATION_TYPE_DEVICE &&
          location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT);
  return location.type == CU_MEM_LOCATION_TYPE_DEVICE ? deviceOf(location.id).ordinal()
                                                      : ManagedAdvice::kHost;
}

/// Null for the host, and for a location that the advice does not use.
const ocelot::executive::Adapter* adapterAt(const CUmemLocation& location) {
  const bool isDevice = location.type == CU_MEM_LOCATION_TYPE_DEVICE && location.id >= 0 &&
                        location.id < Platform::get().deviceCount();
  return isDevice ? &deviceOf(location.id).adapter() : nullptr;
}

CUmemLocation locationOf(CUdevice device) {
  if (device == CU_DEVICE_CPU) {
    return {CU_MEM_LOCATION_TYPE_HOST, 0};
  }
  return {device == CU_DEVICE_INVALID ? CU_MEM_LOCATION_TYPE_INVALID : CU_MEM_LOCATION_TYPE_DEVICE,
          device};
}

void applyAdvice(Advice& pages, CUmem_advise advice, const CUmemLocation& location) {
  switch (advice) {
    case CU_MEM_ADVISE_SET_READ_MOSTLY:
    case CU_MEM_ADVISE_UNSET_READ_MOSTLY:
      pages.readMostly = advice == CU_MEM_ADVISE_SET_READ_MOSTLY;
      break;
    case CU_MEM_ADVISE_SET_PREFERRED_LOCATION:
      pages.preferredLocation = placeOf(location);
      break;
    case CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION:
      pages.preferredLocation = ManagedAdvice::kNowhere;
      break;
    case CU_MEM_ADVISE_SET_ACCESSED_BY:
      pages.accessedBy |= uint64_t{1} << (placeOf(location) + 1);
      break;
    case CU_MEM_ADVISE_UNSET_ACCESSED_BY:
      pages.accessedBy &= ~(uint64_t{1} << (placeOf(location) + 1));
      break;
    default:
      fail(Status::InvalidValue);
  }
}

int rangeAttribute(const Advice& pages, CUmem_range_attribute attribute) {
  switch (attribute) {
    case CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY:
      return pages.readMostly;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION:
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID:
      return pages.preferredLocation;
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION:
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID:
      return pages.lastPrefetchLocation;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE:
      return locationOf(pages.preferredLocation).type;
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE:
      return locationOf(pages.lastPrefetchLocation).type;
    default:
      fail(Status::InvalidValue);
  }
}

void listAccessors(uint64_t accessedBy, std::span<int> list) {
  std::ranges::fill(list, CU_DEVICE_INVALID);
  for (auto entry = list.begin(); accessedBy != 0 && entry != list.end(); ++entry) {
    *entry = std::countr_zero(accessedBy) - 1;
    accessedBy &= accessedBy - 1;
  }
}

}  // namespace

extern "C" {

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  return driverCall([&] {
    const auto context = usableContext();
    require(address && bytes != 0 &&
            (flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST));
    *address = allocate(*context, MemoryKind::Managed, bytes, flags);
  });
}

CUresult cuMemAdvise_v2(CUdeviceptr address, size_t bytes, CUmem_advise advice,
                        CUmemLocation location) {
  return driverCall([&] {
    adviceFor(address, bytes)->update(address, bytes, [&](Advice& pages) {
      applyAdvice(pages, advice, location);
    });
    locate({address}, {bytes}, false).memory->advise(address, bytes, advice, adapterAt(location));
  });
}

CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice device) {
  return cuMemAdvise_v2(address, bytes, advice, locationOf(device));
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t bytes, CUmemLocation location,
                               unsigned flags, CUstream stream) {
  return driverCall([&] {
    const auto target = streamOf(stream);
    require(flags == 0);
    const int place = placeOf(location);
    adviceFor(address, bytes)->update(address, bytes, [&](Advice& pages) {
      pages.lastPrefetchLocation = place;
    });
    target->queue().prefetch(locate({address}, {bytes}, false), bytes, adapterAt(location));
  });
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream) {
  return cuMemPrefetchAsync_v2(address, bytes, locationOf(device), 0, stream);
}

CUresult cuMemRangeGetAttribute(void* data, size_t dataBytes, CUmem_range_attribute attribute,
                                CUdeviceptr address, size_t bytes) {
  return driverCall([&] {
    const Advice pages = adviceFor(address, bytes)->common(address, bytes);
    require(data && dataBytes != 0 && dataBytes % sizeof(int) == 0);
    const std::span<int> values(static_cast<int*>(data), dataBytes / sizeof(int));
    if (attribute == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY) {
      listAccessors(pages.accessedBy, values);
    } else {
      require(values.size() == 1);
      values[0] = rangeAttribute(pages, attribute);
    }
  });
}

CUresult cuMemRangeGetAttributes(void** data, size_t* dataBytes, CUmem_range_attribute* attributes,
                                 size_t count, CUdeviceptr address, size_t bytes) {
  return driverCall([&] {
    require(data && dataBytes && attributes);
    for (size_t i = 0; i < count; ++i) {
      check(cuMemRangeGetAttribute(data[i], dataBytes[i], attributes[i], address, bytes));
    }
  });
}

/// The host and every stream can always use it.
CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t bytes,
                                unsigned flags) {
  return driverCall([&] {
    const bool legacy = streamOf(stream)->kind() == Stream::Kind::Legacy;
    adviceFor(address, std::max<size_t>(bytes, 1));
    require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST ||
            (flags == CU_MEM_ATTACH_SINGLE && !legacy));
  });
}

}  // extern "C"
