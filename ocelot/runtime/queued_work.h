#pragma once

namespace ocelot::runtime {

/// For when the program ends: waits for all contexts, but gives up with a warning if that is long.
void awaitQueuedWork();

}  // namespace ocelot::runtime
