#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "ocelot/devices/nvidia/gpu_device.h"

namespace ocelot::nvidia {

class GpuFunction final : public executive::DeviceFunction {
 public:
  /// `owner` keeps its code loaded. `source` is null for machine code. With a `refusal`, launches
  /// fail with that text.
  GpuFunction(GpuDevice& device, std::shared_ptr<const void> owner, CUfunction handle,
              std::string name, const ir::Function* source, std::string refusal);

  const executive::FunctionInfo& info() const override { return info_; }
  void setAttribute(int attribute, int value) const override;
  void preferCache(int preference) const override;
  std::optional<int> residentBlocks(const executive::LaunchShape& shape) const override;
  std::optional<int> residentClusters(const executive::LaunchShape& shape) const override;

  /// The device's context must be current.
  void launch(executive::LaunchCommand& command, CUstream stream) const;

 private:
  int attribute(CUfunction_attribute attribute) const;
  void describeMachineCode();
  void allow(const executive::LaunchShape& shape) const;

  GpuDevice& device_;
  std::shared_ptr<const void> owner_;
  CUfunction handle_;
  std::string refusal_;
  executive::FunctionInfo info_;
  /// What the driver has been told that it may be launched with.
  mutable std::mutex allowing_;
  mutable std::atomic<uint64_t> allowedSharedBytes_ = 0;
};

}  // namespace ocelot::nvidia
