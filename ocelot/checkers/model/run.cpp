#include "ocelot/checkers/model/run.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "hydrazine/simd.h"

namespace ocelot::checkers {
namespace {

constexpr unsigned kHalfWarp = kWarpSize / 2;

/// An access as two words, so that one comparison covers all its fields.
using Words = uint64_t __attribute__((vector_size(sizeof(trace::Access))));

Words wordsOf(const trace::Access& access) { return std::bit_cast<Words>(access); }

bool isZero(Words words) { return (words[0] | words[1]) == 0; }

/// Whether the access after `last` differs from it by `step`.
bool continues(const trace::Access* last, Words step) {
  return isZero((wordsOf(last[0]) + step) ^ wordsOf(last[1]));
}

/// The same for each of the half warp from `first` on, two at a time.
bool fillsHalfWarp(const trace::Access* first, Words step) {
  using Pair = uint64_t __attribute__((vector_size(2 * sizeof(Words))));
  const Words one = wordsOf(*first);
  const Pair stride = Pair{step[0], step[1], step[0], step[1]} * 2;
  Pair expected = {one[0], one[1], one[0] + step[0], one[1] + step[1]};
  Pair wrong = {};
#pragma GCC unroll 8
  for (unsigned i = 0; i < kHalfWarp; i += 2, expected += stride) {
    Pair actual;
    std::memcpy(&actual, first + i, sizeof actual);
    wrong |= expected ^ actual;
  }
  return (wrong[0] | wrong[1] | wrong[2] | wrong[3]) == 0;
}

size_t divide(std::span<const trace::Access> accesses, std::span<Run, kWarpSize> runs) {
  const Words nextLane = wordsOf({.space = {}, .kind = {}, .lane = 1});
  const trace::Access* const end = accesses.data() + accesses.size();
  size_t count = 0;
  for (const trace::Access* first = accesses.data(); first != end;) {
    const trace::Access* last = first;
    const bool isUniform = first + 1 == end || first[1].address == first->address;
    const Words step = nextLane + Words{isUniform ? 0 : first->bytes, 0};
    if (first + 1 != end && continues(first, step)) {
      // Runs tend to be a half or a whole of a warp.
      if (end - first >= kHalfWarp && fillsHalfWarp(first, step)) {
        last += kHalfWarp - 1;
        if (end - last > kHalfWarp && continues(last, step) && fillsHalfWarp(last + 1, step))
          last += kHalfWarp;
      }
      while (last + 1 != end && continues(last, step)) ++last;
    }
    runs[count++] = {*first, static_cast<uint32_t>(last - first + 1), isUniform || last == first};
    first = last + 1;
  }
  return count;
}

}  // namespace

size_t findRuns(std::span<const trace::Access> accesses, std::span<Run, kWarpSize> runs) {
  return hydrazine::forHost<divide>()(accesses, runs);
}

std::optional<Run> hullOf(std::span<const Run> runs) {
  const trace::Access& model = runs.front().first;
  uint64_t begin = model.address;
  uint64_t end = 0;
  uint64_t objections = 0;
  for (const Run& run : runs) {
    const trace::Access& access = run.first;
    begin = std::min(begin, access.address);
    end = std::max(end, access.address + run.bytes());
    objections |= (access.address & (access.bytes - 1)) | uint64_t{access.space != model.space} |
                  uint64_t{access.clusterRank != model.clusterRank} | access.address >> 63;
  }
  if (objections != 0 || end - begin > std::numeric_limits<uint32_t>::max()) return std::nullopt;
  Run hull{model, kWarpSize, true, true};
  hull.first.address = begin;
  hull.first.bytes = end - begin;
  return hull;
}

}  // namespace ocelot::checkers
