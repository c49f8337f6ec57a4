#include "ocelot/executive/observation.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

namespace ocelot::executive {
namespace {

std::mutex observationMutex;
std::shared_ptr<const Observers> theObservers;
std::atomic<bool> anyObservers = false;
std::atomic<uint64_t> launchesSubmitted = 0;
std::atomic<uint64_t> commandsSubmitted = 0;
StreamClock hostClock;
/// Counts every command that has begun.
StreamClock begunClock;
thread_local Turn* currentTurn = nullptr;

trace::StreamPoint& entryFor(StreamClock& clock, uint32_t stream) {
  const auto found = std::ranges::lower_bound(clock, stream, {}, &trace::StreamPoint::stream);
  return found != clock.end() && found->stream == stream ? *found : *clock.insert(found, {stream});
}

void joinClocks(StreamClock& into, const StreamClock& other) {
  for (const trace::StreamPoint& point : other) {
    uint64_t& count = entryFor(into, point.stream).count;
    count = std::max(count, point.count);
  }
}

trace::MemoryKind observedKind(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::Pinned:
      return trace::MemoryKind::Pinned;
    case MemoryKind::Managed:
      return trace::MemoryKind::Managed;
    case MemoryKind::Registered:
      return trace::MemoryKind::Registered;
    case MemoryKind::Variable:
      return trace::MemoryKind::Variable;
    case MemoryKind::Mapped:
      return trace::MemoryKind::Mapped;
    case MemoryKind::Internal:
      return trace::MemoryKind::Internal;
    default:
      return trace::MemoryKind::Device;
  }
}

void publishObservers(std::vector<std::shared_ptr<trace::Observer>> owned) {
  anyObservers = !owned.empty();
  theObservers = owned.empty() ? nullptr : std::make_shared<Observers>(std::move(owned));
}

}  // namespace

Observers::Observers(std::vector<std::shared_ptr<trace::Observer>> owned)
    : owned_(std::move(owned)) {
  for (const auto& observer : owned_) list_.push_back(observer.get());
}

std::shared_ptr<const Observers> Observers::current() {
  if (!anyObservers) return nullptr;
  const std::lock_guard lock(observationMutex);
  return theObservers;
}

bool Observers::exist() { return anyObservers; }

void Observers::add(std::shared_ptr<trace::Observer> observer) {
  const std::lock_guard lock(observationMutex);
  auto owned = theObservers ? theObservers->owned_ : decltype(owned_){};
  owned.push_back(std::move(observer));
  publishObservers(std::move(owned));
}

void Observers::remove(const trace::Observer& observer) {
  // An observer's destructor runs without the lock.
  std::shared_ptr<const Observers> before;
  const std::lock_guard lock(observationMutex);
  before = theObservers;
  auto owned = before ? before->owned_ : decltype(owned_){};
  std::erase_if(owned, [&](const auto& each) { return each.get() == &observer; });
  publishObservers(std::move(owned));
}

trace::AllocationEvent eventFor(const Memory& memory) {
  return {memory.address(), memory.bytes(), observedKind(memory.kind())};
}

Submission Submission::now(const Command& command, bool awaited) {
  const bool isLaunch = std::holds_alternative<LaunchCommand>(command);
  const uint64_t launch = isLaunch ? launchesSubmitted++ : 0;
  if (!anyObservers) return {};
  std::unique_lock lock(observationMutex);
  Submission submission{theObservers, currentTurn ? currentTurn->clock_ : hostClock, awaited};
  lock.unlock();
  submission.launch = launch;
  if (submission.observers && (isLaunch || std::holds_alternative<CopyCommand>(command) ||
                               std::holds_alternative<FillCommand>(command))) {
    submission.command = ++commandsSubmitted;
    trace::notify(submission.observers->list(), &trace::Observer::submitted,
                  trace::SubmissionEvent{submission.command, isLaunch});
  }
  return submission;
}

Turn::Turn(const Submission& submission, uint32_t stream, StreamClock& clock)
    : submission_(submission), clock_(clock) {
  if (!submission.observers) return;
  joinClocks(clock, submission.after);
  ++entryFor(clock, stream).count;
  point_ = entryFor(clock, stream);
  outer_ = std::exchange(currentTurn, this);
  const std::lock_guard lock(observationMutex);
  entryFor(begunClock, stream) = point_;
}

Turn::~Turn() {
  if (!submission_.observers) return;
  if (submission_.awaited) tellHost();
  currentTurn = outer_;
}

std::span<trace::Observer* const> Turn::observers() {
  return currentTurn ? currentTurn->submission_.observers->list()
                     : std::span<trace::Observer* const>();
}

trace::StreamOrder Turn::order() {
  return currentTurn ? trace::StreamOrder{currentTurn->point_, currentTurn->clock_,
                                          currentTurn->submission_.command}
                     : trace::StreamOrder{};
}

void Turn::countGrid() {
  if (currentTurn) ++currentTurn->grids_;
}

uint64_t Turn::launchNumber() { return currentTurn ? currentTurn->submission_.launch : 0; }
uint64_t Turn::childNumber() { return currentTurn ? currentTurn->grids_ - 1 : 0; }

void Turn::learn(const StreamClock& clock) {
  if (clock.empty()) return;
  const std::lock_guard lock(observationMutex);
  joinClocks(currentTurn ? currentTurn->clock_ : hostClock, clock);
}

void Turn::learnEverything() {
  if (!anyObservers) return;
  const std::lock_guard lock(observationMutex);
  joinClocks(currentTurn ? currentTurn->clock_ : hostClock, begunClock);
}

void Turn::tellHost() {
  if (!currentTurn) return;
  const std::lock_guard lock(observationMutex);
  joinClocks(hostClock, currentTurn->clock_);
}

std::shared_ptr<const Marker> endOf(Queue& queue) {
  return anyObservers ? queue.mark(false) : queue.end();
}

void waitIn(Queue& queue, std::shared_ptr<const Marker> point, Completion completion) {
  if (point && (anyObservers || !point->reached())) {
    queue.submit(WaitCommand{std::move(point)}, completion);
  }
}

void announceIn(Queue& queue, void (trace::Observer::*hook)(const trace::StreamMemoryEvent&),
                uint64_t address, uint64_t bytes) {
  if (!anyObservers) return;
  const auto announce = [=](Status /*status*/) {
    trace::notify(Turn::observers(), hook, trace::StreamMemoryEvent{address, bytes, Turn::order()});
  };
  queue.submit(HostCommand{announce}, Completion::Queued);
}

}  // namespace ocelot::executive
