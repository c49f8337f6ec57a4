#pragma once

#include <cstddef>

namespace hydrazine {

/// A reusable page-aligned buffer that takes physical memory only where it is touched.
class ScratchMemory {
 public:
  ScratchMemory() = default;
  ScratchMemory(const ScratchMemory&) = delete;
  ScratchMemory& operator=(const ScratchMemory&) = delete;
  ~ScratchMemory();

  /// Makes room for `bytes`. The contents are unspecified afterwards. Throws `std::bad_alloc`.
  void reserve(size_t bytes);
  /// Fills the buffer with zeros and gives its pages back.
  void clear();

  std::byte* data() const { return data_; }

 private:
  std::byte* data_ = nullptr;
  size_t capacity_ = 0;
};

}  // namespace hydrazine
