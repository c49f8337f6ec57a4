#pragma once

#include <atomic>
#include <chrono>
#include <optional>

namespace ocelot::executive {

struct Group;

/// The time that one launch may take. Reading the clock in every turn of a loop would be slow, so
/// kernels look at `overdue` instead, which a thread raises when some launch's time is up.
class TimeLimit {
 public:
  using Seconds = std::chrono::duration<double>;

  /// How many launches are past their limit and have yet to end.
  static std::atomic<unsigned> overdue;
  static bool isAnyUp() { return overdue.load(std::memory_order_relaxed) != 0; }

  /// Starts counting. Without a `limit` this costs nothing.
  explicit TimeLimit(std::optional<Seconds> limit);
  TimeLimit(const TimeLimit&) = delete;
  ~TimeLimit();

  /// While it lives, this thread works for a limit's launch.
  class Scope {
   public:
    explicit Scope(const TimeLimit& limit);
    Scope(const Scope&) = delete;
    ~Scope();

   private:
    const TimeLimit* outer_;
  };

  /// Throw `Fault` if the time of this thread's launch is up: at a branch, and between blocks.
  static void check(const Group& group, unsigned lane);
  void checkBeforeBlock() const;

 private:
  class Watch;

  std::optional<Seconds> limit_;
  std::atomic<bool> isUp_ = false;
};

}  // namespace ocelot::executive
