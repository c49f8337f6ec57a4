#pragma once

#include <array>

#include "hydrazine/bits.h"
#include "ocelot/semantics/operation.h"

// Loops over the lanes of a warp, in forms that compilers turn into vector instructions.

namespace ocelot::semantics {

/// Calls `visit` with all 32 lanes, several at a time, so no lane may use what another writes. Two
/// operands are the same array or lie apart, which makes that easy to meet.
template <typename Visit>
[[gnu::always_inline]] inline void forAllLanes(Visit visit) {
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
  for (unsigned lane = 0; lane < kWarpSize; ++lane) visit(lane);
}

/// The same for the lanes of a mask.
template <typename Visit>
[[gnu::always_inline]] inline void forLanes(LaneMask mask, Visit visit) {
  if (mask == kAllLanes) return forAllLanes(visit);
  for (const unsigned lane : hydrazine::SetBits{mask}) visit(lane);
}

/// A table, since SSE cannot shift each lane by its own count.
template <typename Word>
alignas(32) inline constexpr auto kLaneBits = [] {
  std::array<Word, kWarpSize> bits{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) bits[lane] = Word{1} << lane;
  return bits;
}();

/// `inside` if the lane is in the mask, and else `outside`. With `?:` in its place a compiler makes
/// masked stores, which are slow on many hosts.
template <typename Word>
[[gnu::always_inline]] inline Word chooseByLane(LaneMask mask, unsigned lane, Word inside,
                                                Word outside) {
  const Word kept = (Word{mask} & kLaneBits<Word>[lane]) == 0 ? ~Word{0} : 0;
  return inside ^ ((inside ^ outside) & kept);
}

/// Sets the lanes of a mask to `make(lane)`, which is called for the other lanes too.
template <typename Word, typename Make>
[[gnu::always_inline]] inline void fillLanes(Word* lanes, LaneMask mask, Make make) {
  if (mask == kAllLanes) return forAllLanes([&](unsigned lane) { lanes[lane] = make(lane); });
  forAllLanes([&](unsigned lane) {
    lanes[lane] = chooseByLane<Word>(mask, lane, make(lane), lanes[lane]);
  });
}

template <typename Word>
[[gnu::always_inline]] inline void broadcast(Word* lanes, LaneMask mask, Word value) {
  fillLanes(lanes, mask, [=](unsigned /*lane*/) { return value; });
}

template <typename Word>
[[gnu::always_inline]] inline void mergeLanes(Word* to, const Word* from, LaneMask mask) {
  forAllLanes([=](unsigned lane) { to[lane] = chooseByLane(mask, lane, from[lane], to[lane]); });
}

}  // namespace ocelot::semantics
