#pragma once

#include <optional>

#include "ocelot/executive/service.h"
#include "ocelot/executive/texture_table.h"

/// What the texture and the surface services have in common.
namespace ocelot::executive {

/// From a word such as `a2d`.
struct NamedGeometry {
  semantics::Geometry geometry = semantics::Geometry::Plane;
  bool layered = false;

  /// Not counting the layer.
  unsigned coordinates() const;
};

/// None for the multisampled geometries, of which CUDA can make no texture.
std::optional<NamedGeometry> geometryOf(const ir::Instruction& instruction);

/// The index of the first operand in brackets.
unsigned handleOperand(const ir::Instruction& instruction);

/// The object that a lane names, until the next call. Throws `Fault` if there is none.
const semantics::Texture& objectOf(const Invocation& invocation, TextureUse use, unsigned operand,
                                   unsigned lane);

}  // namespace ocelot::executive
