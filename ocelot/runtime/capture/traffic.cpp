#include "ocelot/runtime/capture/traffic.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace ocelot::runtime::capture {
namespace {

using namespace std::chrono_literals;
using executive::Queue;
using WallClock = std::chrono::steady_clock;

/// How long other threads are held up at a time, since the work may need what they would submit.
constexpr auto kLongestHoldUp = 50ms;

/// A conditional node submits its body from a host command, which the rest of its stream awaits.
thread_local bool inHostCommand = false;

}  // namespace

bool pollUntil(const std::function<bool()>& holds, std::chrono::milliseconds longest) {
  const auto start = WallClock::now();
  while (!holds()) {
    const auto waited = WallClock::now() - start;
    if (waited >= longest) return false;
    std::this_thread::sleep_for(std::clamp<WallClock::duration>(waited / 8, 10us, 5ms));
  }
  return true;
}

void Traffic::enrol(Queue& queue) {
  const std::lock_guard lock(mutex_);
  queues_.insert(&queue);
}

void Traffic::retire(Queue& queue) {
  note(queue, Outlook::Finite);
  const std::lock_guard lock(mutex_);
  queues_.erase(&queue);
}

bool Traffic::hasSeveralQueues() {
  const std::lock_guard lock(mutex_);
  return queues_.size() > 1;
}

void Traffic::abandon(Queue& queue) { note(queue, Outlook::Abandoned); }

void Traffic::note(Queue& queue, Outlook outlook) {
  if (queue.idle()) return;
  auto end = queue.mark(false);
  const std::lock_guard lock(mutex_);
  while (!pending_.empty() && pending_.front().end->reached()) pending_.pop_front();
  pending_.push_back({std::move(end), outlook});
}

void Traffic::submit(Queue& queue, executive::Command command, executive::Completion completion,
                     bool isOpenEnded) {
  if (auto* host = std::get_if<executive::HostCommand>(&command)) {
    host->function = [function = std::move(host->function)](executive::Status status) {
      const bool was = std::exchange(inHostCommand, true);
      function(status);
      inHostCommand = was;
    };
  }
  std::shared_lock lock(gate_, std::defer_lock);
  if (inHostCommand) {
    ++nestedCommands_;
  } else {
    lock.lock();
  }
  queue.submit(std::move(command), completion);
  if (isOpenEnded) note(queue, Outlook::OpenEnded);
}

Traffic::Outlook Traffic::outlook() {
  const std::lock_guard lock(mutex_);
  Outlook worst = Outlook::Finite;
  for (const Pending& each : pending_) {
    if (each.outlook > worst && !each.end->reached()) worst = each.outlook;
  }
  return worst;
}

bool Traffic::isIdle() {
  const std::lock_guard lock(mutex_);
  std::erase_if(pending_, [](const Pending& each) { return each.end->reached(); });
  return pending_.empty() && std::ranges::all_of(queues_, &Queue::idle);
}

std::optional<Traffic::Standstill> Traffic::stop(const Queue& own,
                                                 const std::function<void()>& isSlow) {
  Standstill standstill;
  if (!inHostCommand) standstill.turn = std::unique_lock(turn_);
  const auto comesToRest = [&](std::chrono::milliseconds longest) {
    if (inHostCommand) return pollUntil([&] { return own.idle(); }, longest);
    // ThreadSanitizer does not see a lock that is timed by the steady clock.
    std::unique_lock gate(gate_, std::chrono::system_clock::now() + longest);
    if (!gate || !pollUntil([&] { return isIdle(); }, longest)) return false;
    standstill.gate = std::move(gate);
    return true;
  };
  const auto isRecording = [&] { return !std::unique_lock(recording_, std::try_to_lock); };

  auto deadline = WallClock::now() + patience_;
  uint64_t nested = nestedCommands_;
  while (!comesToRest(outlook() == Outlook::Abandoned ? 0ms : kLongestHoldUp)) {
    const Outlook now = outlook();
    if (now == Outlook::Abandoned) return std::nullopt;
    if (std::exchange(nested, nestedCommands_) != nestedCommands_ || isRecording()) {
      deadline = WallClock::now() + patience_;
    } else if (WallClock::now() > deadline && now == Outlook::Finite) {
      isSlow();
      deadline = WallClock::now() + patience_;
    } else if (WallClock::now() > deadline) {
      const std::lock_guard lock(mutex_);
      for (Pending& each : pending_) each.outlook = Outlook::Abandoned;
      return std::nullopt;
    }
    std::this_thread::sleep_for(1ms);
  }
  standstill.recording = std::unique_lock(recording_);
  return standstill;
}

}  // namespace ocelot::runtime::capture
