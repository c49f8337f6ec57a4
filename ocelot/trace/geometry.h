#pragma once

#include <cstdint>
#include <string>

#include "ocelot/semantics/operation.h"
#include "ocelot/trace/events.h"

/// How lanes, threads and blocks are numbered. In a linear index, x varies fastest.
namespace ocelot::trace {

using semantics::kAllLanes;
using semantics::kWarpSize;

constexpr uint32_t kMostBlockThreads = 1024;

constexpr LaneMask laneBit(unsigned lane) { return LaneMask{1} << lane; }
constexpr bool hasLane(LaneMask lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }

constexpr uint64_t volumeOf(const Coordinates& size) {
  return uint64_t{size[0]} * size[1] * size[2];
}

constexpr uint64_t linearIndex(const Coordinates& index, const Coordinates& size) {
  return (uint64_t{index[2]} * size[1] + index[1]) * size[0] + index[0];
}

constexpr Coordinates coordinatesAt(uint64_t index, const Coordinates& size) {
  return {static_cast<uint32_t>(index % size[0]), static_cast<uint32_t>(index / size[0] % size[1]),
          static_cast<uint32_t>(index / size[0] / size[1])};
}

/// For hot paths: the arrays' own comparison would call `memcmp`.
constexpr bool isSameBlock(const Coordinates& a, const Coordinates& b) {
  return ((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2])) == 0;
}

/// The block with this rank in the cluster of `block`.
constexpr Coordinates peerInCluster(Coordinates block, uint32_t rank,
                                    const Coordinates& clusterSize) {
  const Coordinates within = coordinatesAt(rank, clusterSize);
  for (size_t axis = 0; axis < block.size(); ++axis) {
    block[axis] += within[axis] - block[axis] % clusterSize[axis];
  }
  return block;
}

/// "(1,0,0)".
inline std::string describe(const Coordinates& coordinates) {
  const auto [x, y, z] = coordinates;
  return '(' + std::to_string(x) + ',' + std::to_string(y) + ',' + std::to_string(z) + ')';
}

}  // namespace ocelot::trace
