#pragma once

namespace ocelot::runtime {

/// Turns `Configuration::hostPointers` on whatever the settings say, for a library whose callers
/// have no other memory. It has no effect after the first CUDA call.
void forceHostPointers();

}  // namespace ocelot::runtime
