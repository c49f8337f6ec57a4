#pragma once

#include <array>
#include <span>

#include "ocelot/semantics/texture/texel.h"

/// The arithmetic of the linear filter, which works in fixed point.
namespace ocelot::semantics {

/// Weights and positions within a texel are multiples of 1/256.
constexpr int kFractionBits = 8;
constexpr int kWhole = 1 << kFractionBits;

/// `fraction` of `weight`, rounded.
constexpr int shareOf(int weight, int fraction) {
  return (weight * fraction + kWhole / 2) >> kFractionBits;
}

/// How floating-point texels are blended.
struct Precision {
  /// How many bits below the greatest exponent in a quad its texels keep.
  int alignedBits;
  /// Of the result.
  int fractionBits;
  int leastExponent;
};

constexpr Precision kOfFloats = {27, 23, -126};
constexpr Precision kOfHalves = {14, 10, -14};

/// Four neighbours in one slice of one level, row by row. A texel of weight 0 does not count.
struct Quad {
  std::array<int, 4> weights;
  std::array<Texel, 4> texels;
};

/// Divides `weight` among four texels, for a point `x` and `y` beyond the centre of the first.
std::array<int, 4> bilinearWeights(int weight, int x, int y);

/// The weighted sum of texels of a floating-point or normalised format. The weights add up to
/// `kWhole`.
Texel blend(const Texture& texture, std::span<const Quad> quads);

}  // namespace ocelot::semantics
