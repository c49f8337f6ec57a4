#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <variant>

#include "ocelot/executive/device.h"
#include "ocelot/runtime/object.h"

namespace ocelot::runtime {

class Context;
class Event;
class Function;
class MemoryPool;
class Semaphore;

using executive::Completion;

struct LaunchOperation {
  std::shared_ptr<const Function> function;
  executive::LaunchShape shape;
  std::vector<std::byte> parameters;
  /// The handle that the program gave: the function's, or a kernel symbol's.
  Handle named = 0;
};

/// A function of the program's. It is skipped after a fault.
struct CallOperation {
  void (*function)(void*) = nullptr;
  void* data = nullptr;
};

executive::HostCommand commandFor(const CallOperation& call);

struct RecordOperation {
  std::shared_ptr<Event> event;
  /// It becomes a node of the graph that is being captured, and not an edge.
  bool external = false;
};

struct WaitOperation {
  std::shared_ptr<Event> event;
  bool external = false;
};

struct AllocateOperation {
  std::shared_ptr<MemoryPool> pool;
  uint64_t bytes = 0;
  /// Set by the time that `enqueue` returns.
  uint64_t* address = nullptr;
};

struct FreeOperation {
  uint64_t address = 0;
};

struct SemaphoreValue {
  std::shared_ptr<const Semaphore> semaphore;
  uint64_t value = 0;
};

struct SignalOperation {
  std::vector<SemaphoreValue> values;
};

struct AwaitOperation {
  std::vector<SemaphoreValue> values;
};

/// Submits commands of its own, during `enqueue`: the launch of a graph.
struct QueueOperation {
  std::function<void(executive::Queue&)> submit;
};

/// Everything that a program can put into a stream, checked but not yet begun.
using Operation = std::variant<LaunchOperation, executive::CopyCommand, executive::FillCommand,
                               executive::HostCommand, executive::WaitValueCommand, RecordOperation,
                               WaitOperation, AllocateOperation, FreeOperation, CallOperation,
                               SignalOperation, AwaitOperation, QueueOperation>;

/// A device's queue, ordered against its context's other queues as CUDA says. Thread-safe.
class Stream final : public Object {
 public:
  enum class Kind : uint8_t { Legacy, Blocking, NonBlocking };

  static constexpr int kLeastPriority = 0;
  static constexpr int kGreatestPriority = -5;

  /// For any stream handle, the special ones included. Throws if its context has faulted.
  static std::shared_ptr<Stream> resolve(Handle handle);

  Stream(std::shared_ptr<Context> context, Kind kind, int priority);

  Context& context() const { return *context_; }
  Kind kind() const { return kind_; }
  int priority() const { return priority_; }
  executive::Queue& queue() const { return *queue_; }

  /// The one way by which work enters a stream, or the graph that it is being captured into.
  void enqueue(Operation operation, Completion completion = Completion::Queued);
  /// Runs the program's own code in stream order.
  void enqueueHostFunction(std::function<void(Status)> function);

  /// Whether all its work has ended.
  bool query();
  void synchronize();

  /// Cache and scheduling hints, as the bytes of a `CUlaunchAttributeValue` by attribute. They are
  /// reported back, and nothing depends on them.
  using Hints = std::map<int, std::array<std::byte, 64>>;
  Hints hints() const;
  void setHints(const Hints& changes);

 private:
  void start(LaunchOperation& launch, Completion completion);
  void start(RecordOperation& record, Completion completion);
  void start(WaitOperation& wait, Completion completion);
  void start(AllocateOperation& allocate, Completion completion);
  void start(FreeOperation& free, Completion completion);
  void start(CallOperation& call, Completion completion);
  void start(SignalOperation& signal, Completion completion);
  void start(AwaitOperation& await, Completion completion);
  void start(QueueOperation& work, Completion completion);
  template <typename Command>
  void start(Command& command, Completion completion) {
    queue_->submit(std::move(command), completion);
  }

  /// The ends of what `query` and `synchronize` cover.
  std::vector<std::shared_ptr<const executive::Marker>> unfinishedWork();

  std::shared_ptr<Context> context_;
  Kind kind_;
  int priority_;
  std::unique_ptr<executive::Queue> queue_;
  mutable std::mutex mutex_;
  Hints hints_;
};

}  // namespace ocelot::runtime
