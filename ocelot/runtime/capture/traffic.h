#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <mutex>
#include <set>
#include <shared_mutex>

#include "ocelot/executive/device.h"

namespace ocelot::runtime::capture {

/// Waits until `holds` does, or for so long, and says which. Unlike waiting for a marker this
/// tells the checkers of no order between streams, so they still find the races.
bool pollUntil(const std::function<bool()>& holds, std::chrono::milliseconds longest);

/// All work of the process passes through here, so that it can be stopped for one launch to run
/// alone. Thread-safe.
///
/// Work that is *open-ended* may be waiting for the very thread that wants it to end: a kernel that
/// polls, a host function, a wait for a value. It is waited for only so long.
class Traffic {
 public:
  /// While one lives, nothing else is submitted.
  struct Standstill {
    std::unique_lock<std::mutex> turn;
    std::unique_lock<std::shared_timed_mutex> gate;
    std::unique_lock<std::mutex> recording;
  };

  explicit Traffic(std::chrono::seconds patience) : patience_(patience) {}

  void enrol(executive::Queue& queue);
  void retire(executive::Queue& queue);
  bool hasSeveralQueues();

  void submit(executive::Queue& queue, executive::Command command, executive::Completion completion,
              bool isOpenEnded);

  /// Waits until all work has ended. Returns nothing if some that is open-ended does not.
  /// `isSlow` is called if other work outlasts the patience.
  std::optional<Standstill> stop(const executive::Queue& own, const std::function<void()>& isSlow);

  /// Notes that the last command in `queue` has been given up on, so that nothing waits for it.
  void abandon(executive::Queue& queue);

 private:
  enum class Outlook : uint8_t { Finite, OpenEnded, Abandoned };

  struct Pending {
    std::shared_ptr<const executive::Marker> end;
    Outlook outlook = Outlook::Finite;
  };

  void note(executive::Queue& queue, Outlook outlook);
  bool isIdle();
  Outlook outlook();

  std::chrono::seconds patience_;
  /// Taken in this order by whoever stops the traffic.
  std::mutex turn_;
  std::shared_timed_mutex gate_;
  std::mutex recording_;
  /// Counts what conditional nodes submit, which shows that they are getting on.
  std::atomic<uint64_t> nestedCommands_ = 0;

  std::mutex mutex_;
  std::set<const executive::Queue*> queues_;
  /// Open-ended work, and the work of queues that are gone.
  std::deque<Pending> pending_;
};

}  // namespace ocelot::runtime::capture
