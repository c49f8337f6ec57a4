#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

namespace ocelot::executive {

/// What kernels have printed, held until the host synchronises, as CUDA holds it. Where a GPU
/// overwrites the oldest text of a full buffer, this one writes it out early. Thread-safe.
class PrintfBuffer {
 public:
  /// `cudaLimitPrintfFifoSize`.
  void setCapacity(uint64_t bytes);

  void append(std::string_view text);
  /// Writes out what is held. Cheap when that is nothing.
  void flush();

 private:
  void writeOut();

  std::mutex mutex_;
  uint64_t capacity_ = 0;
  std::string text_;
};

}  // namespace ocelot::executive
