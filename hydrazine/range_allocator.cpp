#include "hydrazine/range_allocator.h"

#include "hydrazine/bits.h"

namespace hydrazine {

void RangeAllocator::give(uint64_t start, uint64_t size) {
  if (const auto after = gaps_.find(start + size); after != gaps_.end()) {
    size += after->second;
    erase(after);
  }
  if (auto before = gaps_.lower_bound(start); before != gaps_.begin()) {
    --before;
    if (before->first + before->second == start) {
      start = before->first;
      size += before->second;
      erase(before);
    }
  }
  insert(start, size);
}

std::optional<uint64_t> RangeAllocator::take(uint64_t size, uint64_t alignment) {
  for (auto gap = gapsBySize_.lower_bound({size, 0}); gap != gapsBySize_.end(); ++gap) {
    const uint64_t start = roundUp(gap->second, alignment);
    if (start - gap->second <= gap->first - size) {
      takeAt(start, size);
      return start;
    }
  }
  return std::nullopt;
}

bool RangeAllocator::takeAt(uint64_t start, uint64_t size) {
  auto gap = gaps_.upper_bound(start);
  if (gap == gaps_.begin()) {
    return false;
  }
  const auto [gapStart, gapSize] = *--gap;
  if (size > gapSize || start - gapStart > gapSize - size) {
    return false;
  }
  erase(gap);
  insert(gapStart, start - gapStart);
  insert(start + size, gapStart + gapSize - start - size);
  return true;
}

void RangeAllocator::insert(uint64_t start, uint64_t size) {
  if (size != 0) {
    gaps_.emplace(start, size);
    gapsBySize_.emplace(size, start);
  }
}

void RangeAllocator::erase(Gaps::iterator gap) {
  gapsBySize_.erase({gap->second, gap->first});
  gaps_.erase(gap);
}

}  // namespace hydrazine
