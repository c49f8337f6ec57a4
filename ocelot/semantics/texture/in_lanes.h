#pragma once

#include <array>

#include "ocelot/semantics/operation.h"
#include "ocelot/semantics/texture/sampling.h"

namespace ocelot::semantics {

/// The texels that a warp's fetches have used, of which a lane has at most eight.
struct TexelReads {
  struct Tap {
    LaneMask lanes = 0;
    /// From the start of the image.
    std::array<int32_t, kWarpSize> offsets;
  };

  std::array<Tap, 8> taps;
};

/// A warp's fetches from one texture, without offsets. The pointers are to arrays of lanes.
struct LaneFetch {
  Geometry geometry = Geometry::Plane;
  /// The coordinates are integers, as in `IndexedFetch`.
  bool indexed = false;
  /// Null for those that the geometry lacks.
  std::array<const void*, 3> coordinates = {};
  const void* layer = nullptr;
  std::array<void*, 4> results = {};
  /// Filled in if it is not null. It holds for the lanes that have been done.
  TexelReads* reads = nullptr;
};

/// What `sample` gives, in vectors. Returns the lanes that it has not touched: all of them for
/// mipmaps, cubemaps and sRGB or on a host without AVX2, and otherwise those whose texels are not
/// finite, are nearly subnormal, or lie near memory that cannot be read.
LaneMask sampleInLanes(const Texture& texture, const LaneFetch& fetch, LaneMask mask,
                       TexelMemory& memory);

}  // namespace ocelot::semantics
