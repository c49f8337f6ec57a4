#pragma once

#include <optional>

#include "ocelot/devices/cpu/codegen/place.h"
#include "ocelot/devices/cpu/codegen/step.h"

namespace ocelot::cpu {

/// The host memory behind the address of a load, store or atomic.
struct Located {
  /// For local memory, the place of each lane's first word.
  Place place;
  /// Whether `place` may be used; if not, the host makes the access or finds its fault.
  Value* isUsable = nullptr;
};

/// Emits the checks of an access. Nothing, with nothing emitted, if it is left to the host.
std::optional<Located> locate(Step& step);

}  // namespace ocelot::cpu
