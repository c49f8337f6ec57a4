#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ocelot/semantics/texture/cube.h"
#include "ocelot/semantics/texture/texel.h"

/// What `tex` and `tld4` return. As on the hardware, a fetch whose geometry cannot address the
/// texture gives zeros; lines and planes, layered or not, can address each other.
namespace ocelot::semantics {

constexpr bool canAddress(Geometry fetched, Geometry held) {
  const auto flat = [](Geometry it) { return it == Geometry::Line || it == Geometry::Plane; };
  return fetched == held || (flat(fetched) && flat(held));
}

class TexelMemory {
 public:
  /// Throws if the bytes may not be read.
  virtual const std::byte* locate(uint64_t address, unsigned bytes) = 0;
  /// For many texels at once. Null if they have to go through `locate`.
  virtual const std::byte* tryLocate(uint64_t address, uint64_t bytes) = 0;

 protected:
  ~TexelMemory() = default;
};

enum class LevelChoice : uint8_t { Base, Explicit, FromGradients };

/// Coordinates that the geometry lacks are 0.
struct Fetch {
  Geometry geometry = Geometry::Plane;
  Vector coordinates = {};
  uint32_t layer = 0;
  /// In texels.
  std::array<int, 3> offset = {};
  LevelChoice levelChoice = LevelChoice::Base;
  float level = 0;
  std::array<Vector, 2> gradients = {};
};

/// A fetch with integer coordinates. It is neither filtered nor wrapped, and gives zeros outside.
struct IndexedFetch {
  Geometry geometry = Geometry::Plane;
  std::array<int64_t, 3> coordinates = {};
  uint32_t layer = 0;
  uint32_t level = 0;
};

Texel sample(const Texture& texture, const Fetch& fetch, TexelMemory& memory);
Texel sample(const Texture& texture, const IndexedFetch& fetch, TexelMemory& memory);

/// One channel of each of the four texels that a linear filter would read from the first level.
Texel gather(const Texture& texture, const Fetch& fetch, unsigned channel, TexelMemory& memory);

}  // namespace ocelot::semantics
