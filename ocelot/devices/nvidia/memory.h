#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "hydrazine/descriptor.h"
#include "ocelot/devices/nvidia/gpu_device.h"

namespace ocelot::nvidia {

/// Memory that the driver knows.
class GpuMemory : public executive::Memory {
 public:
  /// `release` is retired when it dies. Memory that belongs to no context has no `device`.
  GpuMemory(std::shared_ptr<GpuDevice> device, executive::MemoryKind kind, uint64_t address,
            uint64_t bytes, std::function<void()> release = nullptr)
      : Memory(kind, address, bytes), device_(std::move(device)), release_(std::move(release)) {}
  GpuMemory(const GpuMemory&) = delete;
  ~GpuMemory() override;

  std::shared_ptr<executive::Device> remoteDevice() const override;
  void advise(uint64_t address, uint64_t bytes, int advice,
              const executive::Adapter* place) const override;
  /// The file holds the driver's handle, for `GpuDevice::mapFile`, in place of the contents.
  executive::FilePosition share() const override;

 protected:
  GpuDevice& device() const { return *device_; }

 private:
  std::shared_ptr<GpuDevice> device_;
  std::function<void()> release_;
  mutable std::once_flag sharing_;
  mutable hydrazine::Descriptor sharedFile_;
};

/// Whether the driver can use a region in stream order. Any other is pageable memory to it.
bool isKnownToDriver(const executive::Region& region);

}  // namespace ocelot::nvidia
