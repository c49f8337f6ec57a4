#pragma once

#include <memory>
#include <vector>

#include "ocelot/executive/device.h"
#include "ocelot/runtime/configuration.h"

namespace ocelot::runtime {

/// What `nvidia` stands for in the list of devices. Nothing if it is not listed, or if it is
/// optional and cannot be used, which draws a warning. Throws `StatusError` with the cause.
std::vector<std::shared_ptr<executive::Adapter>> configuredGpus(const Configuration& configuration);

/// For a launcher, so that a program which ignores CUDA's errors still fails: throws
/// `hydrazine::Error` where `configuredGpus` would. The driver is tried in another process.
void checkConfiguredGpus(const Configuration& configuration);

}  // namespace ocelot::runtime
