#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <utility>

namespace ocelot::checkers {

/// A fair, recursive lock that a launch holds from its beginning to its end, so that its events
/// need no locking, and passes on now and then, so that launches can wait for each other.
class Baton {
 public:
  void lock() {
    std::unique_lock guard(mutex_);
    if (holder_ != std::this_thread::get_id()) takeTurn(guard);
    ++depth_;
  }

  void unlock() {
    const std::lock_guard guard(mutex_);
    if (--depth_ == 0) endTurn();
  }

  /// Lets all that wait have a turn.
  void pass() {
    std::unique_lock guard(mutex_);
    if (serving_ + 1 == issued_) return;
    const unsigned depth = std::exchange(depth_, 0);
    endTurn();
    takeTurn(guard);
    depth_ = depth;
  }

 private:
  void takeTurn(std::unique_lock<std::mutex>& guard) {
    const uint64_t ticket = issued_++;
    turned_.wait(guard, [&] { return serving_ == ticket; });
    holder_ = std::this_thread::get_id();
  }

  void endTurn() {
    holder_ = {};
    ++serving_;
    turned_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable turned_;
  uint64_t issued_ = 0;
  uint64_t serving_ = 0;
  std::thread::id holder_;
  unsigned depth_ = 0;
};

}  // namespace ocelot::checkers
