#pragma once

#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string>
#include <string_view>

namespace ocelot::executive {

/// What kernels have printed, held until the host synchronises, as CUDA holds it. Where a GPU
/// overwrites the oldest text of a full buffer, this one writes it out early. Thread-safe.
class PrintfBuffer {
 public:
  static constexpr uint64_t kDefaultBytes = uint64_t{1} << 20;

  explicit PrintfBuffer(std::FILE* output = stdout) : output_(output) {}

  /// `cudaLimitPrintfFifoSize`.
  uint64_t capacity() const;
  void setCapacity(uint64_t bytes);

  void append(std::string_view text);
  /// Writes out what is held. Cheap when that is nothing.
  void flush();

 private:
  void writeOut();

  std::FILE* output_;
  mutable std::mutex mutex_;
  uint64_t capacity_ = kDefaultBytes;
  std::string text_;
};

}  // namespace ocelot::executive
