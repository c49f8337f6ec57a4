#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ocelot/semantics/texture/texture.h"

/// Conversions between the texels in memory and the values in registers.
namespace ocelot::semantics {

/// Each channel is an integer extended to 32 bits, or an f32. Those that a format lacks are 0.
using Texel = std::array<uint32_t, 4>;

/// Leaves normalised integers as integers, which is how they are filtered.
Texel loadTexel(TexelFormat format, const std::byte* memory);

/// What `sust.p` stores. The channels of a normalised format are given as f32.
void storeTexel(TexelFormat format, const Texel& texel, std::byte* memory);

/// The border colour, as if `loadTexel` had read it.
Texel borderTexel(const Texture& texture);

/// Whether a channel goes through the sRGB curve.
bool isSrgb(const Texture& texture, unsigned channel);
float linearFromSrgb(uint8_t code);
/// A number with the exponent that the filter sees for a code.
float srgbScale(uint8_t code);

/// What a fetch returns for one loaded channel that is not filtered.
uint32_t unfilteredChannel(const Texture& texture, unsigned channel, uint32_t value);

}  // namespace ocelot::semantics
