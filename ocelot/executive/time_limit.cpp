#include "ocelot/executive/time_limit.h"

#include <fmt/core.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "ocelot/executive/fault.h"
#include "ocelot/executive/services/lanes.h"

namespace ocelot::executive {
namespace {

thread_local const TimeLimit* currentLimit = nullptr;

std::string describeLimit(TimeLimit::Seconds limit) {
  return fmt::format("the time limit of {} s (--time-limit)", limit.count());
}

}  // namespace

std::atomic<unsigned> TimeLimit::overdue = 0;

/// The thread that waits for the earliest deadline.
class TimeLimit::Watch {
 public:
  using Clock = std::chrono::steady_clock;

  /// Never destroyed, since kernels may run until the process ends.
  static Watch& instance() {
    static auto* const kWatch = new Watch;
    return *kWatch;
  }

  void add(TimeLimit& limit, Seconds allowed) {
    const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(allowed);
    const std::lock_guard lock(mutex_);
    running_.emplace(deadline, &limit);
    if (deadline < wakesAt_) added_.notify_one();
  }

  void remove(const TimeLimit& limit) {
    const std::lock_guard lock(mutex_);
    std::erase_if(running_, [&](const auto& entry) { return entry.second == &limit; });
    if (limit.isUp_) --overdue;
  }

 private:
  Watch() {
    std::thread([this] { watch(); }).detach();
  }

  [[noreturn]] void watch() {
    std::unique_lock lock(mutex_);
    while (true) {
      while (!running_.empty() && running_.begin()->first <= Clock::now()) {
        running_.extract(running_.begin()).mapped()->isUp_ = true;
        ++overdue;
      }
      wakesAt_ = running_.empty() ? Clock::now() + std::chrono::hours(1) : running_.begin()->first;
      added_.wait_until(lock, wakesAt_);
    }
  }

  std::mutex mutex_;
  std::condition_variable added_;
  std::multimap<Clock::time_point, TimeLimit*> running_;
  Clock::time_point wakesAt_;
};

TimeLimit::TimeLimit(std::optional<Seconds> limit) : limit_(limit) {
  if (limit) Watch::instance().add(*this, *limit);
}

TimeLimit::~TimeLimit() {
  if (limit_) Watch::instance().remove(*this);
}

TimeLimit::Scope::Scope(const TimeLimit& limit) : outer_(std::exchange(currentLimit, &limit)) {}

TimeLimit::Scope::~Scope() { currentLimit = outer_; }

void TimeLimit::check(const Group& group, unsigned lane) {
  if (currentLimit == nullptr || !currentLimit->isUp_ || !currentLimit->limit_) return;
  throwFault(FaultKind::OutOfTime, group, lane,
             "was still running at " + describeLimit(*currentLimit->limit_));
}

void TimeLimit::checkBeforeBlock() const {
  if (!isUp_ || !limit_) return;
  throw Fault(FaultKind::OutOfTime, "blocks were still to start at " + describeLimit(*limit_));
}

}  // namespace ocelot::executive
