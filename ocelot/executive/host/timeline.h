#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "hydrazine/spin.h"

namespace ocelot::executive {

/// About as long as going to sleep and waking would take.
constexpr std::chrono::microseconds kSpinTime(40);

/// A count that only rises, and that threads can wait for. A step that nobody is waiting for costs
/// no system call.
class Timeline {
 public:
  uint64_t count() const { return count_; }

  void advance() {
    if (++count_ >= earliestAwaited_) {
      const std::lock_guard lock(mutex_);
      earliestAwaited_ = kNever;
      advanced_.notify_all();
    }
  }

  void waitFor(uint64_t target) {
    if (hydrazine::spinBriefly(kSpinTime, [&] { return count_ >= target; })) {
      return;
    }
    std::unique_lock lock(mutex_);
    advanced_.wait(lock, [&] {
      // Set before the count is read, so that `advance` either sees it or has been seen.
      earliestAwaited_ = std::min(earliestAwaited_.load(), target);
      return count_ >= target;
    });
  }

 private:
  static constexpr uint64_t kNever = ~uint64_t{0};

  std::atomic<uint64_t> count_ = 0;
  std::atomic<uint64_t> earliestAwaited_ = kNever;
  std::mutex mutex_;
  std::condition_variable advanced_;
};

}  // namespace ocelot::executive
