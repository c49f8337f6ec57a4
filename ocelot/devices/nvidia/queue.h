#pragma once

#include <memory>

#include "ocelot/devices/nvidia/gpu_device.h"

namespace ocelot::nvidia {

/// What a GPU's queue is made of.
struct QueueParts {
  std::shared_ptr<GpuDevice> device;
  std::shared_ptr<Track> track;
};

/// Empty for any other queue, such as one that captures launches.
QueueParts partsOf(const executive::Queue& queue);

}  // namespace ocelot::nvidia
