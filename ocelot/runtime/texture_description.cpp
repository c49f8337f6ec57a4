#include "ocelot/runtime/texture_description.h"

#include <fmt/core.h>

#include <array>

#include "ocelot/runtime/array.h"

namespace ocelot::runtime {
namespace {

using executive::DeviceAttribute;
using executive::DeviceProperties;
using semantics::ChannelKind;
using semantics::Geometry;
using semantics::Image;
using semantics::Texture;

std::vector<std::shared_ptr<Array>> levelsOf(const Resource& resource) {
  if (resource.kind == Resource::Kind::Array) return {find<Array>(resource.array)};
  return find<MipmappedArray>(resource.array)->levels();
}

bool isArray(const Resource& resource) {
  return resource.kind == Resource::Kind::Array || resource.kind == Resource::Kind::MipmappedArray;
}

/// The view formats run through these channel types, with 1, 2 and 4 channels each.
TexelFormat viewFormat(unsigned code) {
  constexpr auto kChannels = std::to_array<TexelFormat>({
      {ChannelKind::Unsigned, 1},
      {ChannelKind::Signed, 1},
      {ChannelKind::Unsigned, 2},
      {ChannelKind::Signed, 2},
      {ChannelKind::Unsigned, 4},
      {ChannelKind::Signed, 4},
      {ChannelKind::Float, 2},
      {ChannelKind::Float, 4},
  });
  if (code > 3 * kChannels.size()) {
    fail(Status::NotSupported,
         fmt::format("the resource view format {:#x} is not supported, nor is any other "
                     "block-compressed one",
                     code));
  }
  TexelFormat format = kChannels[(code - 1) / 3];
  format.channels = 1U << (code - 1) % 3;
  return format;
}

void applyView(const ResourceView& view, Texture& texture) {
  require(view.firstLevel <= view.lastLevel && view.lastLevel < texture.levels.size());
  require(view.width == texture.levels.front().width);
  texture.levels.resize(view.lastLevel + 1);
  texture.levels.erase(texture.levels.begin(), texture.levels.begin() + view.firstLevel);
  if (!texture.layered) return;
  const unsigned faces = texture.geometry == Geometry::Cube ? semantics::kCubeFaces : 1;
  for (Image& image : texture.levels) {
    require(view.firstLayer <= view.lastLayer && view.lastLayer < image.slices / faces);
    image.address = image.rowAddress(0, uint64_t{view.firstLayer} * faces);
    image.slices = (view.lastLayer - view.firstLayer + 1) * faces;
  }
}

Texture ofArray(const Resource& resource) {
  const auto levels = levelsOf(resource);
  const ArrayShape& shape = levels.front()->shape();
  Texture texture = {shape.format, shape.geometry(), shape.has(ArrayShape::Layered)};
  for (const auto& level : levels) texture.levels.push_back(level->image());
  return texture;
}

/// As on a GPU, the memory need not all be allocated: each fetch is checked as it happens.
Texture ofMemory(const Resource& resource, const DeviceProperties& properties) {
  using enum DeviceAttribute;
  const auto limit = [&](DeviceAttribute name) -> uint64_t { return properties[name]; };
  require(resource.address != 0 && resource.address % limit(TextureAlignment) == 0);
  if (resource.kind == Resource::Kind::Linear) {
    const uint64_t width = resource.bytes / resource.format.bytes();
    require(width <= limit(MaxTexture1DLinearWidth));
    const Image image = {resource.address, resource.bytes, static_cast<uint32_t>(width)};
    return {resource.format, Geometry::Buffer, false, {image}};
  }
  require(resource.width != 0 && resource.width <= limit(MaxTexture2DLinearWidth));
  require(resource.height != 0 && resource.height <= limit(MaxTexture2DLinearHeight));
  require(resource.pitch % limit(TexturePitchAlignment) == 0 &&
          resource.pitch <= limit(MaxTexture2DLinearPitch) &&
          resource.pitch >= resource.width * resource.format.bytes());
  const Image image = {resource.address, resource.pitch, static_cast<uint32_t>(resource.width),
                       static_cast<uint32_t>(resource.height)};
  return {resource.format, Geometry::Plane, false, {image}};
}

}  // namespace

TexelFormat formatOf(const TextureDescription& description) {
  const Resource& resource = description.resource;
  if (description.view && description.view->format != 0) {
    return viewFormat(description.view->format);
  }
  return isArray(resource) ? levelsOf(resource).front()->shape().format : resource.format;
}

Texture textureOf(const TextureDescription& description, const DeviceProperties& limits) {
  const Resource& resource = description.resource;
  Texture texture = isArray(resource) ? ofArray(resource) : ofMemory(resource, limits);
  if (description.view) {
    const TexelFormat viewed = formatOf(description);
    require(isArray(resource) && viewed.bytes() == texture.format.bytes());
    texture.format = viewed;
    applyView(*description.view, texture);
  }
  texture.format.normalized |= description.normalizesIntegers && canBeNormalized(texture.format);
  texture.sampler = description.sampler;
  texture.sampler.exactTrilinear = description.exactTrilinear;
  // Levels differ in size, so the hardware takes their coordinates as normalised in any case.
  texture.sampler.normalizedCoordinates |= resource.kind == Resource::Kind::MipmappedArray;
  return texture;
}

}  // namespace ocelot::runtime
