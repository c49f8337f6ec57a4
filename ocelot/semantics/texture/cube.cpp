#include "ocelot/semantics/texture/cube.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "ocelot/semantics/texture/texture.h"

namespace ocelot::semantics {
namespace {

struct Axis {
  unsigned index;
  float sign;
};

/// For each face: along its rows, along its columns, and out of the cube.
constexpr std::array<std::array<Axis, 3>, kCubeFaces> kAxes = {{
    {{{2, -1}, {1, -1}, {0, 1}}},
    {{{2, 1}, {1, -1}, {0, -1}}},
    {{{0, 1}, {2, 1}, {1, 1}}},
    {{{0, 1}, {2, -1}, {1, -1}}},
    {{{0, 1}, {1, -1}, {2, 1}}},
    {{{0, -1}, {1, -1}, {2, -1}}},
}};

Vector inAxesOf(unsigned face, const Vector& vector) {
  Vector result;
  std::ranges::transform(kAxes[face], result.begin(),
                         [&](Axis axis) { return axis.sign * vector[axis.index]; });
  return result;
}

}  // namespace

unsigned faceOf(const Vector& direction) {
  unsigned major = 2;
  for (const unsigned axis : {1, 0}) {
    if (std::fabs(direction[axis]) > std::fabs(direction[major])) major = axis;
  }
  return 2 * major + (direction[major] < 0 ? 1 : 0);
}

Vector onFace(unsigned face, const Vector& direction) {
  const auto [s, t, out] = inAxesOf(face, direction);
  const float scale = out != 0 ? 0.5F / out : 0;
  return {s * scale + 0.5F, t * scale + 0.5F, 0};
}

Vector gradientOnFace(unsigned face, const Vector& direction, const Vector& gradient) {
  Vector moved;
  std::ranges::transform(direction, gradient, moved.begin(), std::plus{});
  const auto [s, t, out] = inAxesOf(face, moved);
  const float major = std::max({std::fabs(s), std::fabs(t), std::fabs(out)});
  // From -1 to 1 on the face, and on from there over its neighbours, folded flat.
  Vector to = {s / major, t / major, 0};
  if (out != major) {
    float& crossed = to[std::fabs(s) > std::fabs(t) ? 0 : 1];
    crossed = std::copysign(2 - out / major, crossed);
  }
  const Vector from = onFace(face, direction);
  return {(to[0] + 1) / 2 - from[0], (to[1] + 1) / 2 - from[1], 0};
}

FaceTexel acrossEdge(FaceTexel texel, int size) {
  // In half texels from the centre of the cube, the texel now lies farthest out on another axis.
  const std::array<int, 3> position = {2 * texel.x + 1 - size, 2 * texel.y + 1 - size, size};
  Vector direction;
  for (size_t i = 0; i < position.size(); ++i) {
    const Axis axis = kAxes[texel.face][i];
    direction[axis.index] = axis.sign * static_cast<float>(position[i]);
  }
  const unsigned face = faceOf(direction);
  const Vector there = inAxesOf(face, direction);
  const auto index = [size](float at) {
    return std::clamp((static_cast<int>(at) + size - 1) / 2, 0, size - 1);
  };
  return {face, index(there[0]), index(there[1])};
}

}  // namespace ocelot::semantics
