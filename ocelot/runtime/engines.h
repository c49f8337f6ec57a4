#pragma once

#include <memory>

#include "ocelot/executive/routine.h"
#include "ocelot/runtime/configuration.h"

namespace ocelot::runtime {

/// The JIT's library is loaded at the first launch, which fails if it is absent.
std::shared_ptr<executive::Engine> createEngine(DeviceKind kind,
                                                const Configuration& configuration);

}  // namespace ocelot::runtime
