#pragma once

#include "ocelot/semantics/texture/sampling.h"

namespace ocelot::semantics {

/// The level of detail in units of 1/256, biased, and clamped to the sampler's range and to the
/// texture's levels.
int levelOfDetail(const Texture& texture, const Fetch& fetch);

}  // namespace ocelot::semantics
