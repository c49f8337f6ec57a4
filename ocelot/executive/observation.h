#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "ocelot/executive/device.h"
#include "ocelot/trace/observer.h"

/// The observers of the process, and the order of work in streams that they are told. Thread-safe.
///
/// The order is kept only while there are observers. The host counts as one thread, since its
/// threads may synchronise with each other unseen.
namespace ocelot::executive {

/// The observers of one moment, which it keeps alive.
class Observers {
 public:
  /// Null if there are none.
  static std::shared_ptr<const Observers> current();
  static bool exist();
  static void add(std::shared_ptr<trace::Observer> observer);
  static void remove(const trace::Observer& observer);

  explicit Observers(std::vector<std::shared_ptr<trace::Observer>> owned);
  std::span<trace::Observer* const> list() const { return list_; }

 private:
  std::vector<std::shared_ptr<trace::Observer>> owned_;
  std::vector<trace::Observer*> list_;
};

/// Calls one hook of each current observer.
template <typename Hook, typename... Arguments>
void notifyAll(Hook hook, const Arguments&... arguments) {
  if (const auto observers = Observers::current()) {
    trace::notify(observers->list(), hook, arguments...);
  }
}

trace::AllocationEvent eventFor(const Memory& memory);

/// For each stream, how many of its commands are known to have ended. Sorted by stream.
using StreamClock = std::vector<trace::StreamPoint>;

/// What a command takes along from the thread that submits it.
struct Submission {
  /// Numbers the command, and tells observers of it. `awaited` says that the host waits for it to
  /// end.
  static Submission now(const Command& command, bool awaited);

  std::shared_ptr<const Observers> observers;
  StreamClock after;
  bool awaited = false;
  /// `StreamOrder::command` and `LaunchEvent::number`.
  uint64_t command = 0;
  uint64_t launch = 0;
};

/// Marks the calling thread as running one command of a queue, whose clock it advances.
class Turn {
 public:
  Turn(const Submission& submission, uint32_t stream, StreamClock& clock);
  Turn(const Turn&) = delete;
  ~Turn();

  /// These are empty unless the thread is running an observed command.
  static std::span<trace::Observer* const> observers();
  static trace::StreamOrder order();

  /// Notes that the thread's command begins a grid, which the two below are then about.
  static void countGrid();
  static uint64_t launchNumber();
  static uint64_t childNumber();

  /// Notes that the thread's command, or else the host, has waited for a point.
  static void learn(const StreamClock& clock);
  /// The same for a wait whose cause cannot be seen, and so may be any command that has begun.
  static void learnEverything();
  /// Notes that the host may know how far the thread's command has got.
  static void tellHost();

 private:
  friend Submission;

  const Submission& submission_;
  StreamClock& clock_;
  trace::StreamPoint point_;
  uint64_t grids_ = 0;
  Turn* outer_ = nullptr;
};

/// The point after a queue's commands so far; null if waiting for it would neither take time nor
/// tell observers anything.
std::shared_ptr<const Marker> endOf(Queue& queue);

/// Makes `queue` wait for a point, which may be null.
void waitIn(Queue& queue, std::shared_ptr<const Marker> point,
            Completion completion = Completion::Queued);

/// Tells observers when `queue` comes to this point of a stream-ordered allocation's life.
void announceIn(Queue& queue, void (trace::Observer::*hook)(const trace::StreamMemoryEvent&),
                uint64_t address, uint64_t bytes);

}  // namespace ocelot::executive
