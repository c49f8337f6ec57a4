#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ocelot/executive/device.h"

/// The back end for real GPUs, over NVIDIA's driver. This header is all that other folders use.
namespace ocelot::nvidia {

struct Settings {
  /// Of the driver's library; empty to look for it.
  std::string driverPath;
  /// Where the PTX that the driver is given is also written, unless it is empty.
  std::string dumpFolder;
};

/// Loads the driver, and gives the GPUs that it shows: at least one. Throws `Status::NoDevice` with
/// the cause.
std::vector<std::shared_ptr<executive::Adapter>> findGpus(const Settings& settings);

/// The kernels in the machine code that an image has for this compute capability.
std::vector<std::string> machineCodeKernels(const void* image, unsigned capability);

}  // namespace ocelot::nvidia
