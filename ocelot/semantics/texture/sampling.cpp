#include "ocelot/semantics/texture/sampling.h"

#include <algorithm>
#include <cmath>

#include "ocelot/semantics/numerics.h"
#include "ocelot/semantics/texture/filter.h"
#include "ocelot/semantics/texture/level.h"

namespace ocelot::semantics {
namespace {

/// The index of a texel of the border.
constexpr int64_t kOutside = -1;

Texel unfiltered(const Texture& texture, Texel texel) {
  for (unsigned channel = 0; channel < texture.format.channels; ++channel) {
    texel[channel] = unfilteredChannel(texture, channel, texel[channel]);
  }
  return texel;
}

Texel load(const Texture& texture, const Image& image, int64_t x, int64_t y, int64_t slice,
           TexelMemory& memory) {
  const unsigned bytes = texture.format.bytes();
  return loadTexel(texture.format, memory.locate(image.rowAddress(y, slice) + x * bytes, bytes));
}

/// Where a fetch lies along one axis of one level.
class Position {
 public:
  Position(float coordinate, int offset, uint32_t size, AddressMode mode, bool normalized)
      : size_(size), mode_(mode) {
    const bool repeats = mode == AddressMode::Wrap || mode == AddressMode::Mirror;
    if (repeats && !normalized) mode_ = AddressMode::Clamp;
    // Every float this large is a multiple of 2, at which both repeating modes start again.
    constexpr float kFar = 1 << 24;
    const float near = std::isnan(coordinate) ? 0 : std::clamp(flushed(coordinate), -kFar, kFar);
    // The hardware cuts a normalised coordinate to 21 bits after the point, or 22 on a long axis.
    const int bits = size > 8192 ? 22 : 21;
    const auto fixed = static_cast<int64_t>(std::floor(double{near} * (1 << bits)));
    const int dropped = bits - kFractionBits - 1;
    const int64_t scale = normalized ? size : 1;
    const int64_t low = fixed & ((1 << dropped) - 1);
    halfSteps_ =
        (fixed >> dropped) * scale + (low * scale >> dropped) + int64_t{offset} * 2 * kWhole;
  }

  /// The texel that holds the position.
  int64_t nearest() const { return halfSteps_ >> (kFractionBits + 1); }
  /// The last texel whose centre is not beyond the rounded position, and the distance from there.
  int64_t first() const { return fromCentre() >> kFractionBits; }
  int fraction() const {
    const bool clamped = mode_ == AddressMode::Clamp && (first() < 0 || first() >= size_ - 1);
    return clamped ? 0 : static_cast<int>(fromCentre() & (kWhole - 1));
  }

  bool inside(int64_t index) const { return index >= 0 && index < size_; }
  int64_t addressed(int64_t index) const {
    if (inside(index)) return index;
    if (mode_ == AddressMode::Border) return kOutside;
    if (mode_ == AddressMode::Clamp) return index < 0 ? 0 : size_ - 1;
    const int64_t period = mode_ == AddressMode::Wrap ? size_ : 2 * size_;
    const int64_t within = (index % period + period) % period;
    return within < size_ ? within : period - 1 - within;
  }

 private:
  int64_t fromCentre() const { return ((halfSteps_ + 1) >> 1) - kWhole / 2; }

  int64_t size_;
  AddressMode mode_;
  /// In 512ths of a texel, rounded down.
  int64_t halfSteps_;
};

/// One fetch in one level. A line is read as a plane at y = 0.
class Footprint {
 public:
  Footprint(const Texture& texture, const Fetch& fetch, size_t level, TexelMemory& memory)
      : texture_(texture),
        fetch_(fetch),
        image_(texture.levels[level]),
        memory_(memory),
        face_(isCube() ? faceOf(fetch.coordinates) : 0),
        coordinates_(isCube() ? onFace(face_, fetch.coordinates) : fetch.coordinates),
        x_(position(0, image_.width)),
        y_(position(1, image_.height)) {}

  Texel nearest() const {
    if (!isVolume()) return read(x_.nearest(), y_.nearest(), firstSlice() + face_);
    const Position z = position(2, image_.slices);
    return read(x_.nearest(), y_.nearest(), z.addressed(z.nearest()));
  }

  /// Texel 0 to 3 of the quad around the position, in a texture that is not a volume.
  Texel corner(unsigned index) const { return corner(index, firstSlice() + face_); }

  /// Writes the one or two quads that share `weight`, and returns their end.
  Quad* addQuads(int weight, Quad* quads) const {
    if (!texture_.sampler.linear) {
      *quads = {{weight}, {nearest()}};
      return quads + 1;
    }
    if (!isVolume()) return addQuad(weight, firstSlice() + face_, quads);
    const Position z = position(2, image_.slices);
    const int behind = shareOf(weight, z.fraction());
    quads = addQuad(weight - behind, z.addressed(z.first()), quads);
    return addQuad(behind, z.addressed(z.first() + 1), quads);
  }

 private:
  bool isCube() const { return texture_.geometry == Geometry::Cube; }
  bool isVolume() const { return texture_.geometry == Geometry::Volume; }
  bool isSeamless() const { return isCube() && texture_.sampler.seamless; }

  Position position(size_t axis, uint32_t size) const {
    const Sampler& sampler = texture_.sampler;
    AddressMode mode = sampler.addressModes[axis];
    if (isCube() && !sampler.normalizedCoordinates) mode = AddressMode::Clamp;
    // Unlike clamping, mirroring leaves their weights to the texels beyond the edge.
    if (isSeamless()) mode = AddressMode::Mirror;
    return {coordinates_[axis], fetch_.offset[axis], size, mode,
            isCube() || sampler.normalizedCoordinates};
  }

  int64_t firstSlice() const {
    const uint32_t faces = isCube() ? kCubeFaces : 1;
    return int64_t{std::min(fetch_.layer, image_.slices / faces - 1)} * faces;
  }

  Texel read(int64_t x, int64_t y, int64_t slice) const {
    x = x_.addressed(x);
    y = y_.addressed(y);
    if (x == kOutside || y == kOutside || slice == kOutside) return borderTexel(texture_);
    return load(texture_, image_, x, y, slice, memory_);
  }

  Texel corner(unsigned index, int64_t slice) const {
    const int64_t x = x_.first() + index % 2;
    const int64_t y = y_.first() + index / 2;
    if (!isSeamless() || x_.inside(x) == y_.inside(y)) return read(x, y, slice);
    const FaceTexel next = acrossEdge({face_, static_cast<int>(x), static_cast<int>(y)},
                                      static_cast<int>(image_.width));
    return read(next.x, next.y, firstSlice() + next.face);
  }

  /// Only three texels meet at the corner of a cube, so they share the weight of the fourth.
  void closeCorner(std::array<int, 4>& weights) const {
    for (unsigned index = 0; index < weights.size(); ++index) {
      if (x_.inside(x_.first() + index % 2) || y_.inside(y_.first() + index / 2)) continue;
      const int third = (weights[index] + 1) / 3;
      weights[index ^ 1] += third;
      weights[index ^ 2] += third;
      weights[index ^ 3] += weights[index] - 2 * third;
      weights[index] = 0;
    }
  }

  Quad* addQuad(int weight, int64_t slice, Quad* quad) const {
    if (weight == 0) return quad;
    quad->weights = bilinearWeights(weight, x_.fraction(), y_.fraction());
    if (isSeamless()) closeCorner(quad->weights);
    for (unsigned index = 0; index < quad->weights.size(); ++index) {
      if (quad->weights[index] != 0) quad->texels[index] = corner(index, slice);
    }
    return quad + 1;
  }

  const Texture& texture_;
  const Fetch& fetch_;
  const Image& image_;
  TexelMemory& memory_;
  unsigned face_;
  Vector coordinates_;
  Position x_;
  Position y_;
};

}  // namespace

Texel sample(const Texture& texture, const Fetch& fetch, TexelMemory& memory) {
  if (!canAddress(fetch.geometry, texture.geometry)) return {};
  const bool filterable = texture.format.normalized || texture.format.kind == ChannelKind::Float;
  int level = levelOfDetail(texture, fetch);
  if (!filterable || !texture.sampler.linearBetweenLevels) level = shareOf(level, 1) * kWhole;
  const size_t finer = level / kWhole;
  const int coarserWeight = level % kWhole;

  const Footprint footprint(texture, fetch, finer, memory);
  if (!filterable || (!texture.sampler.linear && coarserWeight == 0)) {
    return unfiltered(texture, footprint.nearest());
  }
  std::array<Quad, 4> quads;
  Quad* end = footprint.addQuads(kWhole - coarserWeight, quads.data());
  if (coarserWeight != 0) {
    end = Footprint(texture, fetch, finer + 1, memory).addQuads(coarserWeight, end);
  }
  return blend(texture, {quads.data(), end});
}

Texel sample(const Texture& texture, const IndexedFetch& fetch, TexelMemory& memory) {
  const Geometry geometry = fetch.geometry;
  if (!canAddress(geometry, texture.geometry) || fetch.level >= texture.levels.size()) return {};
  const Image& base = texture.levels.front();
  const auto [x, y, z] = fetch.coordinates;
  const int64_t slice = geometry == Geometry::Volume ? z : fetch.layer;
  const auto within = [](int64_t index, uint32_t size) { return index >= 0 && index < size; };
  if (!within(x, base.width) || !within(y, base.height) || !within(slice, base.slices)) {
    return {};
  }
  // What lies inside the first level is clamped to the others.
  const Image& image = texture.levels[fetch.level];
  const auto clamped = [](int64_t index, int64_t size) { return std::min(index, size - 1); };
  return unfiltered(texture, load(texture, image, clamped(x, image.width), clamped(y, image.height),
                                  clamped(slice, image.slices), memory));
}

Texel gather(const Texture& texture, const Fetch& fetch, unsigned channel, TexelMemory& memory) {
  if (!canAddress(fetch.geometry, texture.geometry)) return {};
  const Footprint footprint(texture, fetch, 0, memory);
  const auto read = [&](unsigned corner) {
    return unfiltered(texture, footprint.corner(corner))[channel];
  };
  return {read(2), read(3), read(1), read(0)};
}

}  // namespace ocelot::semantics
