// Device queries and peer access.

#include <algorithm>
#include <cstdio>
#include <string_view>
#include <utility>
#include "ocelot/cuda/driver/api.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

using ocelot::executive::DeviceAttribute;
using ocelot::executive::DeviceProperties;

namespace ocelot::cuda {

VisibleDevice& deviceOf(const CUmemLocation& location) {
  require(location.type >= CU_MEM_LOCATION_TYPE_DEVICE &&
          location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT);
  if (location.type != CU_MEM_LOCATION_TYPE_DEVICE) {
    fail(reportUnsupported("the host as the location of a pool or a mapping"));
  }
  return deviceOf(location.id);
}

}  // namespace ocelot::cuda

namespace {

bool canAccessPeer(const VisibleDevice& device, const VisibleDevice& peer) {
  return &device != &peer && device.adapter().canAccess(peer.adapter());
}

}  // namespace

extern "C" {

CUresult cuDeviceGetCount(int* count) {
  return driverCall([&] { deref(count) = Platform::get().deviceCount(); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return driverCall([&] { deref(device) = deviceOf(ordinal).ordinal(); });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return driverCall([&] {
    require(name && length > 0);
    std::snprintf(name, length, "%s", deviceOf(device).properties().name.c_str());
  });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return driverCall(
      [&] { std::ranges::copy(deviceOf(device).properties().uuid, deref(uuid).bytes); });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) { return cuDeviceGetUuid_v2(uuid, device); }

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return driverCall([&] { deref(bytes) = deviceOf(device).properties().totalMemory; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return driverCall([&] {
    const DeviceProperties& properties = deviceOf(device).properties();
    const int index = attribute;
    require(index > 0 && index < DeviceProperties::kAttributeCount);
    deref(value) = properties.attributes[index];
  });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return driverCall([&] {
    deref(major) = deviceOf(device).properties()[DeviceAttribute::ComputeCapabilityMajor];
    deref(minor) = deviceOf(device).properties()[DeviceAttribute::ComputeCapabilityMinor];
  });
}

CUresult cuDeviceGetProperties(CUdevprop* result, CUdevice device) {
  return driverCall([&] {
    using enum DeviceAttribute;
    const DeviceProperties& p = deviceOf(device).properties();
    deref(result) = {.maxThreadsPerBlock = p[MaxThreadsPerBlock],
                     .maxThreadsDim = {p[MaxBlockDimX], p[MaxBlockDimY], p[MaxBlockDimZ]},
                     .maxGridSize = {p[MaxGridDimX], p[MaxGridDimY], p[MaxGridDimZ]},
                     .sharedMemPerBlock = p[MaxSharedMemoryPerBlock],
                     .totalConstantMemory = p[TotalConstantMemory],
                     .SIMDWidth = p[WarpSize],
                     .memPitch = p[MaxPitch],
                     .regsPerBlock = p[MaxRegistersPerBlock],
                     .clockRate = p[ClockRate],
                     .textureAlign = p[TextureAlignment]};
  });
}

CUresult cuDeviceGetPCIBusId(char* text, int length, CUdevice device) {
  return driverCall([&] {
    require(text && length > 0);
    const auto& attributes = deviceOf(device).properties().attributes;
    std::snprintf(text, length, "%04X:%02X:%02X.0", attributes[CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID],
                  attributes[CU_DEVICE_ATTRIBUTE_PCI_BUS_ID],
                  attributes[CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID]);
  });
}

CUresult cuDeviceGetByPCIBusId(CUdevice* device, const char* text) {
  return driverCall([&] {
    require(text != nullptr);
    unsigned domain = 0;
    unsigned bus = 0;
    const bool hasDomain = std::ranges::count(std::string_view(text), ':') == 2;
    require(hasDomain ? std::sscanf(text, "%x:%x:", &domain, &bus) == 2
                      : std::sscanf(text, "%x:", &bus) == 1);
    const auto isThere = [&](const DeviceProperties& properties) {
      const auto& attributes = properties.attributes;
      return std::cmp_equal(attributes[CU_DEVICE_ATTRIBUTE_PCI_BUS_ID], bus) &&
             (!hasDomain || std::cmp_equal(attributes[CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID], domain));
    };
    // `deviceOf` throws after the last.
    int ordinal = 0;
    while (!isThere(deviceOf(ordinal).properties())) ++ordinal;
    deref(device) = ordinal;
  });
}

CUresult cuDeviceCanAccessPeer(int* possible, CUdevice device, CUdevice peer) {
  return driverCall([&] { deref(possible) = canAccessPeer(deviceOf(device), deviceOf(peer)); });
}

CUresult cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute attribute, CUdevice source,
                                 CUdevice destination) {
  return driverCall([&] {
    require(&deviceOf(source) != &deviceOf(destination), Status::InvalidDevice);
    require(attribute >= CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK &&
            attribute <= CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED + 1);
    deref(value) = attribute >= CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED &&
                   attribute <= CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED &&
                   canAccessPeer(deviceOf(source), deviceOf(destination));
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return driverCall([&] {
    require(flags == 0);
    usableContext()->enablePeerAccess(*find<Context>(handleOf(peer), Status::InvalidContext));
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  return driverCall([&] {
    usableContext()->disablePeerAccess(*find<Context>(handleOf(peer), Status::InvalidContext));
  });
}

}  // extern "C"
