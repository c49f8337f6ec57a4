#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace hydrazine {

/// Hands out parts of ranges of numbers, best fit first. It records only what is free.
class RangeAllocator {
 public:
  /// Makes a range free, joining it to its free neighbours.
  void give(uint64_t start, uint64_t size);
  std::optional<uint64_t> take(uint64_t size, uint64_t alignment);
  /// Returns false unless the whole range is free.
  bool takeAt(uint64_t start, uint64_t size);

 private:
  using Gaps = std::map<uint64_t, uint64_t>;

  void insert(uint64_t start, uint64_t size);
  void erase(Gaps::iterator gap);

  /// Sizes by start.
  Gaps gaps_;
  /// The same gaps, as size and start.
  std::set<std::pair<uint64_t, uint64_t>> gapsBySize_;
};

}  // namespace hydrazine
