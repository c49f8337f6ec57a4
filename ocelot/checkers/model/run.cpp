#include "ocelot/checkers/model/run.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace ocelot::checkers {
namespace {

/// An access as two words, so that one comparison covers all its fields.
using Words = uint64_t __attribute__((vector_size(sizeof(trace::Access))));

Words wordsOf(const trace::Access& access) { return std::bit_cast<Words>(access); }

bool isZero(Words words) { return (words[0] | words[1]) == 0; }

/// Whether the next `kCount` accesses each differ by `step` from the one before.
template <unsigned kCount>
bool continues(const trace::Access* last, Words step) {
  Words expected = wordsOf(*last);
  Words wrong = {};
#pragma GCC unroll 16
  for (unsigned i = 1; i <= kCount; ++i) {
    expected += step;
    wrong |= expected ^ wordsOf(last[i]);
  }
  return isZero(wrong);
}

}  // namespace

size_t findRuns(std::span<const trace::Access> accesses, std::span<Run, kWarpSize> runs) {
  const Words nextLane = wordsOf({.space = {}, .kind = {}, .lane = 1});
  const trace::Access* const end = accesses.data() + accesses.size();
  size_t count = 0;
  for (const trace::Access* first = accesses.data(); first != end;) {
    const trace::Access* last = first;
    const bool isUniform = first + 1 == end || first[1].address == first->address;
    const Words step = nextLane + Words{isUniform ? 0 : first->bytes, 0};
    if (first + 1 != end && continues<1>(first, step)) {
      // Runs tend to be a half or a whole of a warp.
      if (end - last > 15 && continues<15>(last, step)) last += 15;
      if (end - last > 16 && last != first && continues<1>(last, step) && continues<16>(last, step))
        last += 16;
      while (last + 1 != end && continues<1>(last, step)) ++last;
    }
    runs[count++] = {*first, static_cast<uint32_t>(last - first + 1), isUniform || last == first};
    first = last + 1;
  }
  return count;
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
