#pragma once

#include "ocelot/devices/nvidia/gpu_device.h"

/// Copies and fills as calls of the driver. The device's context must be current.
namespace ocelot::nvidia {

void enqueueCopy(const GpuDevice& device, const executive::CopyCommand& command, CUstream stream);
/// The driver must know the memory.
void enqueueFill(const GpuDevice& device, const executive::FillCommand& command, CUstream stream);

}  // namespace ocelot::nvidia
