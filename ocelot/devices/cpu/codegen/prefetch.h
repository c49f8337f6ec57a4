#pragma once

#include "ocelot/devices/cpu/codegen/place.h"
#include "ocelot/devices/cpu/codegen/step.h"

namespace ocelot::cpu {

/// Fetches what a load or store will touch later, where the processor would not see it coming.
void prefetchAhead(Step& step, const Place& place);

}  // namespace ocelot::cpu
