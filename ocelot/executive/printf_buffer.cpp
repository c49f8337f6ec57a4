#include "ocelot/executive/printf_buffer.h"

#include <cstdio>

namespace ocelot::executive {

void PrintfBuffer::setCapacity(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  capacity_ = bytes;
}

void PrintfBuffer::append(std::string_view text) {
  const std::lock_guard lock(mutex_);
  text_ += text;
  if (text_.size() > capacity_) {
    writeOut();
  }
}

void PrintfBuffer::flush() {
  const std::lock_guard lock(mutex_);
  if (!text_.empty()) {
    writeOut();
  }
}

void PrintfBuffer::writeOut() {
  // A kernel's printf has already returned, so there is nobody to tell of a failure.
  static_cast<void>(std::fwrite(text_.data(), 1, text_.size(), stdout));
  static_cast<void>(std::fflush(stdout));
  text_.clear();
}

}  // namespace ocelot::executive
