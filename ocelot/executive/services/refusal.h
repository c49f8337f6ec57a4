#pragma once

#include "ocelot/executive/service.h"

namespace ocelot::executive {

/// Whether this is what `findService` gives for an instruction or a function that Ocelot lacks.
bool isRefusal(const Service& service);

}  // namespace ocelot::executive
