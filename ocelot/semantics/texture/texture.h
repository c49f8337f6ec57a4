#pragma once

#include <array>
#include <cstdint>
#include <vector>

/// What a texture or surface is, as its instructions see it.
namespace ocelot::semantics {

enum class ChannelKind : uint8_t { Unsigned, Signed, Float };

struct TexelFormat {
  ChannelKind kind = ChannelKind::Unsigned;
  /// 1, 2 or 4.
  uint8_t channelBytes = 1;
  /// 1, 2 or 4.
  uint8_t channels = 1;
  /// The integers stand for fractions of their greatest value.
  bool normalized = false;

  unsigned bytes() const { return unsigned{channelBytes} * channels; }
  unsigned channelBits() const { return 8U * channelBytes; }
  bool operator==(const TexelFormat&) const = default;
};

/// `Buffer` is linear memory, which takes integer coordinates alone.
enum class Geometry : uint8_t { Buffer, Line, Plane, Volume, Cube };

/// One level of a texture.
struct Image {
  uint64_t address = 0;
  /// Bytes from one row to the next. Slices follow each other without a gap.
  uint64_t pitch = 0;
  uint32_t width = 1;
  uint32_t height = 1;
  /// The depth of a volume, or else the layers, each of which is six faces in a cubemap.
  uint32_t slices = 1;

  uint64_t rowAddress(uint64_t y, uint64_t slice) const {
    return address + (slice * height + y) * pitch;
  }
};

/// Numbered like `CUaddress_mode`.
enum class AddressMode : uint8_t { Wrap, Clamp, Mirror, Border };

struct Sampler {
  std::array<AddressMode, 3> addressModes = {};
  bool linear = false;
  bool linearBetweenLevels = false;
  bool normalizedCoordinates = false;
  bool srgb = false;
  bool seamless = false;
  std::array<float, 4> border = {};
  float levelBias = 0;
  float minLevel = 0;
  float maxLevel = 0;
  unsigned maxAnisotropy = 0;
  /// For a GPU. The CPU devices always blend levels in full.
  bool exactTrilinear = false;
};

/// A surface is a texture of one level, whose sampler does not count.
struct Texture {
  TexelFormat format;
  Geometry geometry = Geometry::Plane;
  bool layered = false;
  /// At least one.
  std::vector<Image> levels;
  Sampler sampler;
};

constexpr unsigned kCubeFaces = 6;

}  // namespace ocelot::semantics
