#pragma once

#include <cstdint>
#include <optional>

#include "ocelot/executive/device_properties.h"
#include "ocelot/runtime/object.h"
#include "ocelot/semantics/texture/texture.h"

/// What a program says to make a texture or surface object, whichever API it uses.
namespace ocelot::runtime {

struct Resource {
  /// Numbered like `CUresourcetype`.
  enum class Kind : uint8_t { Array, MipmappedArray, Linear, Pitched };

  Kind kind = Kind::Array;
  /// For the two kinds of array.
  Handle array = 0;
  /// For `Linear` and `Pitched`.
  uint64_t address = 0;
  semantics::TexelFormat format;
  /// For `Linear`.
  uint64_t bytes = 0;
  /// For `Pitched`.
  uint64_t width = 0;
  uint64_t height = 0;
  uint64_t pitch = 0;
};

/// Some levels and layers of an array, perhaps read in another format of the same size.
struct ResourceView {
  /// Numbered like `CUresourceViewFormat`; 0 keeps the array's.
  unsigned format = 0;
  uint64_t width = 0;
  uint64_t height = 0;
  uint64_t depth = 0;
  unsigned firstLevel = 0;
  unsigned lastLevel = 0;
  unsigned firstLayer = 0;
  unsigned lastLayer = 0;
};

struct TextureDescription {
  Resource resource;
  std::optional<ResourceView> view;
  semantics::Sampler sampler;
  /// Reads 8-bit and 16-bit integers as fractions. It leaves other formats alone.
  bool normalizesIntegers = false;
  /// Only reported back: levels are always blended in full.
  bool exactTrilinear = false;
};

/// The format in which the texels are stored, or in which the view shows them.
semantics::TexelFormat formatOf(const TextureDescription& description);

inline bool canBeNormalized(semantics::TexelFormat format) {
  return format.kind != semantics::ChannelKind::Float && format.channelBytes < 4;
}

/// Checks a description, and gives what kernels see of it.
semantics::Texture textureOf(const TextureDescription& description,
                             const executive::DeviceProperties& limits);

}  // namespace ocelot::runtime
