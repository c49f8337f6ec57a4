#include "ocelot/devices/nvidia/gpu_adapter.h"

#include <algorithm>
#include <ranges>

#include "ocelot/devices/nvidia/gpu_device.h"

namespace ocelot::nvidia {
namespace {

/// The driver has these and the runtime does not, so a program that asks first must hear "no".
constexpr CUdevice_attribute kWithheld[] = {
    CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_FABRIC_SUPPORTED,
    CU_DEVICE_ATTRIBUTE_UNIFIED_FUNCTION_POINTERS,
    CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED,
};

executive::DeviceProperties propertiesOf(CUdevice device) {
  executive::DeviceProperties properties;
  std::array<char, 256> name = {};
  CUuuid uuid = {};
  checkResult(driver.DeviceGetName(name.data(), name.size(), device), "describe a GPU");
  checkResult(driver.DeviceGetUuid(&uuid, device), "describe a GPU");
  checkResult(driver.DeviceTotalMem(&properties.totalMemory, device), "describe a GPU");
  properties.name = name.data();
  std::ranges::copy(uuid.bytes, properties.uuid.begin());
  // An attribute that is newer than the driver stays 0.
  for (size_t i = 1; i < properties.attributes.size(); ++i) {
    driver.DeviceGetAttribute(&properties.attributes[i], static_cast<CUdevice_attribute>(i),
                              device);
  }
  for (const CUdevice_attribute attribute : kWithheld) properties.attributes[attribute] = 0;
  properties.attributes[CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES] &=
      CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  return properties;
}

}  // namespace

std::vector<std::shared_ptr<executive::Adapter>> findGpus(const Settings& settings) {
  loadDriver(settings.driverPath);
  int count = 0;
  checkResult(driver.DeviceGetCount(&count), "count the GPUs");
  std::vector<std::shared_ptr<executive::Adapter>> gpus;
  gpus.reserve(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    gpus.push_back(std::make_shared<GpuAdapter>(ordinal, settings));
  }
  return gpus;
}

GpuAdapter::GpuAdapter(int ordinal, Settings settings) : settings_(std::move(settings)) {
  checkResult(driver.DeviceGet(&handle_, ordinal), "find a GPU");
  properties_ = propertiesOf(handle_);
}

uint64_t GpuAdapter::freeMemory() const {
  const auto device = anyDevice();
  size_t free = 0;
  size_t total = 0;
  device->enter();
  device->sweep();
  device->check(driver.MemGetInfo(&free, &total), "tell how much memory is free");
  return free;
}

std::shared_ptr<executive::Device> GpuAdapter::open() { return openDevice(); }

std::shared_ptr<GpuDevice> GpuAdapter::openDevice() const {
  auto device = std::make_shared<GpuDevice>(shared_from_this());
  const std::lock_guard lock(mutex_);
  std::erase_if(devices_, [](const auto& known) { return known.expired(); });
  devices_.push_back(device);
  return device;
}

std::shared_ptr<GpuDevice> GpuAdapter::anyDevice() const {
  std::unique_lock lock(mutex_);
  for (const auto& known : std::views::reverse(devices_)) {
    if (auto device = known.lock()) return device;
  }
  lock.unlock();
  return openDevice();
}

bool GpuAdapter::canAccess(const Adapter& peer) const {
  int possible = 0;
  if (const auto* gpu = dynamic_cast<const GpuAdapter*>(&peer)) {
    driver.DeviceCanAccessPeer(&possible, handle_, gpu->handle_);
  }
  return possible != 0;
}

CUmemLocation locationOf(const executive::Adapter* place) {
  const auto* gpu = dynamic_cast<const GpuAdapter*>(place);
  return gpu ? CUmemLocation{CU_MEM_LOCATION_TYPE_DEVICE, gpu->handle()}
             : CUmemLocation{CU_MEM_LOCATION_TYPE_HOST, 0};
}

}  // namespace ocelot::nvidia
