#pragma once

#include <cstdint>

#include "ocelot/trace/geometry.h"

namespace ocelot::checkers {

using trace::kAllLanes;
using trace::kWarpSize;
using trace::laneBit;
using trace::LaneMask;

/// An instruction together with the calls that have led to it. 0 is none.
using SiteId = uint32_t;
constexpr unsigned kSiteBits = 19;

/// Numbers the blocks of all launches, and copies as one block each, from 1.
using BlockNumber = uint32_t;

/// An allocation or a variable.
using ObjectId = uint32_t;
/// Of a value that is no pointer, or whose source is not known.
constexpr ObjectId kNoObject = 0;
/// Of a value made from several pointers: whatever it is added to may lead anywhere.
constexpr ObjectId kAnyObject = 1;

/// Who did something, and where in the code.
struct Witness {
  BlockNumber block = 0;
  /// The linear index within the block.
  uint32_t thread = 0;
  SiteId site = 0;
};

enum class Scope : uint8_t { Block, Cluster, Device };

}  // namespace ocelot::checkers
