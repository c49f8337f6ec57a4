#pragma once

#include <cstdint>
#include <map>
#include <span>

namespace hydrazine {

/// A snapshot of which addresses this process can read, for data that comes without a size.
class ReadableMemory {
 public:
  ReadableMemory();

  /// All that can be read from `address` on; empty for a wild pointer. Where the system does not
  /// tell, every pointer but null is trusted.
  std::span<const uint8_t> from(const void* address) const;

 private:
  /// The start of each run of readable pages, by its end.
  std::map<uintptr_t, uintptr_t> runs_;
};

}  // namespace hydrazine
