#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "ocelot/executive/device.h"
#include "ocelot/executive/device_heap.h"
#include "ocelot/trace/events.h"

namespace ocelot::executive {

/// Dynamic parallelism: the work that kernels queue for their own device. Thread-safe.
///
/// CUDA does not promise that a child runs before its parent ends. So a grid's work runs after
/// it, one command at a time and in the order given, which satisfies every stream and event. Its
/// tail launches follow, once the rest has ended with all its descendants. Only a parent that
/// waits for its children has them run sooner, inside its own launch.
class DeviceRuntime {
 public:
  /// What the device does for it.
  class Host {
   public:
    /// Runs one grid without its children, or a copy or fill. Throws if that fails.
    virtual void runAlone(Command& command, uint64_t gridId, trace::Parent parent) = 0;
    /// Null if no kernel is at that address.
    virtual std::shared_ptr<const DeviceFunction> functionAt(uint64_t address) const = 0;
    virtual std::shared_ptr<const Memory> allocate(MemoryKind kind, uint64_t bytes) = 0;
    virtual const DeviceProperties& properties() const = 0;
    virtual unsigned ordinal() const = 0;
    virtual unsigned deviceCount() const = 0;
    virtual uint64_t limit(Limit limit) const = 0;

   protected:
    ~Host() = default;
  };

  enum class HandleKind : uint8_t { Stream, Event };

  /// A buffer that a kernel is filling with a child's arguments.
  struct ParameterBuffer {
    uint64_t bytes = 0;
    /// Empty if the kernel and its shape are named only at the launch.
    LaunchCommand launch;
  };

  struct Work {
    Command command;
    trace::Parent parent;
  };

  /// The state of one running grid. Failures throw `StatusError`.
  class Grid {
   public:
    explicit Grid(uint64_t id) : id_(id) {}

    uint64_t create(HandleKind kind);
    void destroy(HandleKind kind, uint64_t handle);
    /// Fails unless events can be recorded in, and awaited by, this stream.
    void checkStream(uint64_t stream) const;
    void checkEvent(uint64_t event) const;
    /// Returns how much work the grid has queued before.
    uint64_t enqueue(uint64_t stream, Command command);

    /// `thread` is the linear index within the grid.
    void setLastError(uint64_t thread, Status status);
    Status lastError(uint64_t thread) const;

    void addBuffer(uint64_t address, ParameterBuffer buffer);
    ParameterBuffer takeBuffer(uint64_t address);

   private:
    friend DeviceRuntime;

    void check(HandleKind kind, uint64_t handle) const;

    uint64_t id_;
    mutable std::mutex mutex_;
    /// Held while queued work runs early, to keep it in order.
    std::mutex running_;
    uint64_t lastHandle_ = 0;
    uint64_t enqueued_ = 0;
    std::unordered_map<uint64_t, HandleKind> handles_;
    std::unordered_map<uint64_t, Status> errors_;
    std::unordered_map<uint64_t, ParameterBuffer> buffers_;
    std::deque<Work> queued_;
    std::deque<Work> tail_;
  };

  explicit DeviceRuntime(Host& host);

  /// Runs a launch from the host, and all the work that descends from it.
  void run(LaunchCommand launch);

  /// Runs what a grid has queued so far, on one of the threads that run the grid. Returns false,
  /// having done nothing, if too many of its ancestors are already waiting in this way.
  bool runQueued(uint64_t gridId);

  /// Made on first use, and valid until the grid ends.
  Grid& grid(uint64_t gridId);
  Host& host() const { return host_; }
  /// Where parameter buffers come from.
  DeviceHeap& scratch() { return scratch_; }
  /// The address of a lasting copy of `text` in device memory, with a null after it.
  uint64_t intern(const std::string& text);

 private:
  void runAll(std::deque<Work> work);
  std::unique_ptr<Grid> retire(uint64_t gridId);

  Host& host_;
  std::atomic<uint64_t> lastGridId_ = 0;
  std::shared_ptr<const Memory> arena_;
  DeviceHeap scratch_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, std::unique_ptr<Grid>> grids_;
  std::map<std::string, std::shared_ptr<const Memory>> strings_;
};

}  // namespace ocelot::executive
