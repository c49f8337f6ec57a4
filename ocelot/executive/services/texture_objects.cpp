#include "ocelot/executive/services/texture_objects.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "hydrazine/bits.h"
#include "ocelot/executive/device_services.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"

namespace ocelot::executive {
namespace {

using semantics::Geometry;

/// The width, height and depth that `txq` and `suq` report. Layers take the first free place.
std::array<uint32_t, 3> sizeOf(const semantics::Texture& texture, const semantics::Image& image,
                               TextureUse use) {
  const uint32_t layers = texture.layered ? image.slices : 0;
  const bool isSurface = use == TextureUse::Surface;
  switch (texture.geometry) {
    case Geometry::Buffer:
      return {image.width, 0, 0};
    case Geometry::Line:
      return {image.width, isSurface ? layers : image.slices, 0};
    case Geometry::Plane:
      return {image.width, image.height, layers};
    case Geometry::Cube:
      return {image.width, image.height, isSurface ? image.slices : layers / semantics::kCubeFaces};
    default:
      return {image.width, image.height, image.slices};
  }
}

template <TextureUse kUse>
void querySize(const Invocation& invocation, uint64_t axis) {
  const bool namesLevel = invocation.instruction->operands.size() > 2;
  for (const unsigned lane : hydrazine::SetBits{invocation.mask}) {
    const semantics::Texture& texture = objectOf(invocation, kUse, 1, lane);
    const uint64_t level = namesLevel ? readLane(invocation, 2, lane) : 0;
    const bool exists = level < texture.levels.size();
    writeLane(invocation, 0, lane, exists ? sizeOf(texture, texture.levels[level], kUse)[axis] : 0);
  }
}

}  // namespace

unsigned NamedGeometry::coordinates() const {
  if (geometry == Geometry::Line) return 1;
  return geometry == Geometry::Plane ? 2 : 3;
}

std::optional<NamedGeometry> geometryOf(const ir::Instruction& instruction) {
  constexpr std::pair<std::string_view, NamedGeometry> kNames[] = {
      {"1d", {Geometry::Line, false}},   {"a1d", {Geometry::Line, true}},
      {"2d", {Geometry::Plane, false}},  {"a2d", {Geometry::Plane, true}},
      {"cube", {Geometry::Cube, false}}, {"acube", {Geometry::Cube, true}},
      {"3d", {Geometry::Volume, false}},
  };
  for (const auto& [word, geometry] : kNames) {
    if (instruction.has(word)) return geometry;
  }
  return std::nullopt;
}

unsigned handleOperand(const ir::Instruction& instruction) {
  const auto& operands = instruction.operands;
  return std::ranges::find_if(operands, [](const ir::Operand& it) { return it.address; }) -
         operands.begin();
}

const semantics::Texture& objectOf(const Invocation& invocation, TextureUse use, unsigned operand,
                                   unsigned lane) {
  const uint64_t handle = addressOf(invocation, operand, lane);
  const auto* texture = invocation.group->block->launch->services->textures().find(use, handle);
  if (texture == nullptr) {
    throwFault(FaultKind::IllegalAddress, *invocation.group, lane,
               fmt::format("uses the handle {:#x}, which is not a live {} object", handle,
                           use == TextureUse::Surface ? "surface" : "texture"));
  }
  return *texture;
}

std::optional<Service> findTextureQueryService(const ir::Instruction& instruction) {
  const ir::Opcode opcode = instruction.opcode();
  if (opcode != ir::Opcode::Txq && opcode != ir::Opcode::Suq) return std::nullopt;
  // NVIDIA's driver, too, refuses a module with any other query.
  constexpr std::array<std::string_view, 3> kAxes = {"width", "height", "depth"};
  for (size_t axis = 0; axis < kAxes.size(); ++axis) {
    if (!instruction.has(kAxes[axis])) continue;
    return Service{
        opcode == ir::Opcode::Txq ? querySize<TextureUse::Texture> : querySize<TextureUse::Surface>,
        axis};
  }
  return std::nullopt;
}

}  // namespace ocelot::executive
