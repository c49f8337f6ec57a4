#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "ocelot/devices/nvidia/driver.h"
#include "ocelot/devices/nvidia/gpus.h"

namespace ocelot::nvidia {

class GpuDevice;

/// One GPU.
class GpuAdapter final : public executive::Adapter,
                         public std::enable_shared_from_this<GpuAdapter> {
 public:
  GpuAdapter(int ordinal, Settings settings);

  const executive::DeviceProperties& properties() const override { return properties_; }
  uint64_t freeMemory() const override;
  std::shared_ptr<executive::Device> open() override;
  bool isHost() const override { return false; }
  bool canAccess(const Adapter& peer) const override;

  std::shared_ptr<const executive::Memory> reserve(uint64_t bytes, uint64_t alignment,
                                                   uint64_t preferred) override;
  std::shared_ptr<executive::PhysicalMemory> createPhysicalMemory(uint64_t bytes) override;
  std::shared_ptr<executive::PhysicalMemory> importPhysicalMemory(int descriptor) override;

  CUdevice handle() const { return handle_; }
  const Settings& settings() const { return settings_; }
  /// For the calls that need a context and do not care which. Opens one if there is none.
  std::shared_ptr<GpuDevice> anyDevice() const;

 private:
  std::shared_ptr<GpuDevice> openDevice() const;

  CUdevice handle_ = 0;
  Settings settings_;
  executive::DeviceProperties properties_;
  mutable std::mutex mutex_;
  mutable std::vector<std::weak_ptr<GpuDevice>> devices_;
};

/// A GPU, or the host for null and for the CPU devices.
CUmemLocation locationOf(const executive::Adapter* place);

}  // namespace ocelot::nvidia
