#pragma once

#include <memory>

#include "ocelot/executive/routine.h"
#include "ocelot/runtime/configuration.h"

namespace ocelot::runtime {

/// The JIT. Its library is loaded at the first launch, which fails if it is absent. Once the
/// process is exiting, `emulator` takes its place.
std::shared_ptr<executive::Engine> createJit(const Configuration& configuration,
                                             std::shared_ptr<executive::Engine> emulator);

}  // namespace ocelot::runtime
