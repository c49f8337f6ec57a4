#pragma once

#include "ocelot/transforms/catalogue.h"
#include "ocelot/transforms/pass.h"

namespace ocelot::transforms {

/// Gives every `mul` a rounding modifier, which rules fusion out.
Preserved roundProducts(Unit& unit);

/// Which products ptxas fuses depends on the shape of the code, so any pass could change a result.
/// This settles the matter beforehand: it normalises, fuses if `fuses`, and rounds the other
/// products.
Pass pinArithmetic(bool fuses);

/// Runs `passes` on pinned functions. Those that they do not change are left as they were written.
ModulePass withPinnedArithmetic(ModulePass passes, bool fuses);

}  // namespace ocelot::transforms
