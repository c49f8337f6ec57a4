#include "ocelot/semantics/texture/level.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "ocelot/semantics/numerics.h"
#include "ocelot/semantics/texture/filter.h"

namespace ocelot::semantics {
namespace {

constexpr float kFarthestLevel = 256;

int toFixed(float level) {
  if (std::isnan(level)) return 0;
  return static_cast<int>(std::clamp(level, -kFarthestLevel, kFarthestLevel) * kWhole);
}

/// Cuts a number to `bits` bits after the first.
float shortened(float value, unsigned bits) {
  const unsigned dropped = Format<float>::kFractionBits - bits;
  return fromBits<float>(toBits(value) >> dropped << dropped);
}

/// The hardware's estimate of a length, which needs no square root.
float lengthOf(Vector vector) {
  for (float& part : vector) part = std::isnan(part) ? 0 : std::fabs(part);
  std::ranges::sort(vector, std::greater{});
  return vector[0] + vector[1] * 11 / 32 + vector[2] / 4;
}

/// The extent of a pixel in texels: the longest of its sides and its scaled diagonals.
float footprintOf(const Texture& texture, const Fetch& fetch) {
  auto [dx, dy] = fetch.gradients;
  if (fetch.geometry == Geometry::Cube) {
    const unsigned face = faceOf(fetch.coordinates);
    dx = gradientOnFace(face, fetch.coordinates, dx);
    dy = gradientOnFace(face, fetch.coordinates, dy);
  }
  const Image& image = texture.levels.front();
  const std::array<uint32_t, 3> size = {image.width, image.height, image.slices};
  Vector sum;
  Vector difference;
  for (size_t axis = 0; axis < size.size(); ++axis) {
    dx[axis] = shortened(dx[axis] * static_cast<float>(size[axis]), 9);
    dy[axis] = shortened(dy[axis] * static_cast<float>(size[axis]), 9);
    sum[axis] = dx[axis] + dy[axis];
    difference[axis] = dx[axis] - dy[axis];
  }
  const float diagonal = std::max(lengthOf(sum), lengthOf(difference)) * 11 / 16;
  return std::max({lengthOf(dx), lengthOf(dy), diagonal});
}

/// The hardware looks up eight bits of the fraction. This formula gives its table.
int logarithmOf(float value) {
  if (value == 0 || std::isinf(value)) return toFixed(std::log2(value));
  int exponent = 0;
  const float step = std::floor(std::frexp(value, &exponent) * 2 * kWhole);
  const auto fraction = static_cast<int>(std::log2((step + 0.5) / kWhole) * kWhole + 15.0 / 32);
  return (exponent - 1) * kWhole + (step == kWhole ? 0 : std::min(fraction, kWhole - 1));
}

}  // namespace

int levelOfDetail(const Texture& texture, const Fetch& fetch) {
  const int last = static_cast<int>(texture.levels.size() - 1) * kWhole;
  if (last == 0) return 0;
  const Sampler& sampler = texture.sampler;
  int level = 0;
  if (fetch.levelChoice == LevelChoice::Explicit) level = toFixed(fetch.level);
  if (fetch.levelChoice == LevelChoice::FromGradients) {
    level = logarithmOf(footprintOf(texture, fetch));
  }
  if (fetch.levelChoice != LevelChoice::Base) level += toFixed(sampler.levelBias);
  level = std::min(std::max(level, toFixed(sampler.minLevel)), toFixed(sampler.maxLevel));
  return std::clamp(level, 0, last);
}

}  // namespace ocelot::semantics
