#pragma once

#include <chrono>
#include <cstdint>
#include <thread>

#include "hydrazine/descriptor.h"

/// Files in memory, by which processes share memory, events and semaphores.
namespace ocelot::runtime {

using hydrazine::Descriptor;

/// Names a file that a process holds open, in plain bytes that can be sent to another.
struct FileName {
  int32_t process = 0;
  int32_t descriptor = 0;
  uint64_t inode = 0;

  static FileName of(int descriptor);
  /// Throws `Status::InvalidContext`, as CUDA does, in the process that gave the name.
  Descriptor open() const;
};

/// Throws `Status::InvalidValue` unless it is a file that has a size.
uint64_t fileBytes(int descriptor);

/// The start of a file, mapped for reading and writing.
class SharedPage {
 public:
  /// Throws `Status::InvalidValue`.
  SharedPage(int descriptor, uint64_t bytes);
  SharedPage(const SharedPage&) = delete;
  ~SharedPage();

  uint64_t* words() const { return words_; }

 private:
  uint64_t* words_;
  uint64_t bytes_;
};

/// Waits for another process, which need do no more than write to memory.
template <typename Condition>
void pollUntil(const Condition& condition) {
  constexpr std::chrono::microseconds kLongestPause(500);
  for (std::chrono::microseconds pause(5); !condition();
       pause = std::min(2 * pause, kLongestPause)) {
    std::this_thread::sleep_for(pause);
  }
}

/// Sets a shared word to `value`, unless it is higher already.
void raiseTo(uint64_t& word, uint64_t value);

}  // namespace ocelot::runtime
