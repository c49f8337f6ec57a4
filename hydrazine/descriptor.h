#pragma once

#include <cstdint>
#include <utility>

namespace hydrazine {

/// Owns a file descriptor, or none.
class Descriptor {
 public:
  /// Throws `std::system_error`.
  static Descriptor duplicate(int descriptor);

  explicit Descriptor(int descriptor = -1) : descriptor_(descriptor) {}
  Descriptor(Descriptor&& other) noexcept : descriptor_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Descriptor();

  int get() const { return descriptor_; }
  int release() { return std::exchange(descriptor_, -1); }

 private:
  int descriptor_;
};

/// A file of zeros that has no path, and takes memory only where it is written. Throws
/// `std::system_error`.
Descriptor createMemoryFile(const char* name, uint64_t bytes);

}  // namespace hydrazine
