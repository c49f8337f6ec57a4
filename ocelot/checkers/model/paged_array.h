#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace ocelot::checkers {

/// An array that takes memory only for the pages of it that have been written.
template <typename T, size_t kPageLength>
class PagedArray {
 public:
  /// Drops all elements.
  void reset(uint64_t length) {
    pages_ = std::vector<std::unique_ptr<T[]>>();
    length_ = length;
  }

  bool empty() const { return pages_.empty(); }

  /// Null if its page has not been made.
  T* find(uint64_t index) const {
    const uint64_t page = index / kPageLength;
    return page < pages_.size() && pages_[page] ? &pages_[page][index % kPageLength] : nullptr;
  }

  /// Makes its page if need be, of copies of `blank`.
  T& get(uint64_t index, const T& blank) {
    T* element = find(index);
    return element ? *element : make(index, blank);
  }

  template <typename Visit>
  void forEach(Visit visit) {
    for (uint64_t page = 0; page < pages_.size(); ++page) {
      if (pages_[page]) std::for_each_n(pages_[page].get(), lengthOf(page), visit);
    }
  }

  /// Calls `visit(index, element)`.
  template <typename Visit>
  void forEachIndexed(Visit visit) const {
    for (uint64_t page = 0; page < pages_.size(); ++page) {
      for (size_t i = 0; pages_[page] && i < lengthOf(page); ++i)
        visit(page * kPageLength + i, pages_[page][i]);
    }
  }

 private:
  size_t lengthOf(uint64_t page) const {
    return std::min(kPageLength, length_ - page * kPageLength);
  }

  [[gnu::noinline]] T& make(uint64_t index, const T& blank) {
    const uint64_t page = index / kPageLength;
    if (page >= pages_.size()) pages_.resize(page + 1);
    pages_[page] = std::make_unique_for_overwrite<T[]>(lengthOf(page));
    std::fill_n(pages_[page].get(), lengthOf(page), blank);
    return pages_[page][index % kPageLength];
  }

  std::vector<std::unique_ptr<T[]>> pages_;
  uint64_t length_ = 0;
};

}  // namespace ocelot::checkers
