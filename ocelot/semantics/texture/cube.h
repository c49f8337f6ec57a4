#pragma once

#include <array>

/// The faces of a cubemap, in the order +x, -x, +y, -y, +z, -z.
namespace ocelot::semantics {

using Vector = std::array<float, 3>;

/// The face that a direction points at. A tie goes to z, then y, then x.
unsigned faceOf(const Vector& direction);

/// The normalised coordinates at which a direction meets its face.
Vector onFace(unsigned face, const Vector& direction);

/// How far that point moves over the cube when `gradient` is added to the direction.
Vector gradientOnFace(unsigned face, const Vector& direction, const Vector& gradient);

struct FaceTexel {
  unsigned face;
  int x;
  int y;
};

/// The texel of the next face, for one that lies just beyond one edge of its own.
FaceTexel acrossEdge(FaceTexel texel, int size);

}  // namespace ocelot::semantics
