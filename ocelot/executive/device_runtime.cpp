#include "ocelot/executive/device_runtime.h"

#include <boost/scope_exit.hpp>
#include <cstring>
#include <utility>

namespace ocelot::executive {
namespace {

constexpr uint64_t kTailStream = trace::QueueEvent::kTailStream;
constexpr uint64_t kFireAndForgetStream = trace::QueueEvent::kFireAndForgetStream;
constexpr uint64_t kHandleStride = 16;

/// Children wait longer here than on a GPU, so `cudaLimitDevRuntimePendingLaunchCount` would refuse
/// sound programs. This only keeps a runaway grid from exhausting the host's memory.
constexpr size_t kMaxQueued = size_t{1} << 22;
/// As deep as a GPU lets waiting parents nest.
constexpr unsigned kMaxWaitDepth = 24;

}  // namespace

uint64_t DeviceRuntime::Grid::create(HandleKind kind) {
  const std::lock_guard lock(mutex_);
  handles_[lastHandle_ += kHandleStride] = kind;
  return lastHandle_;
}

void DeviceRuntime::Grid::destroy(HandleKind kind, uint64_t handle) {
  check(kind, handle);
  const std::lock_guard lock(mutex_);
  handles_.erase(handle);
}

void DeviceRuntime::Grid::check(HandleKind kind, uint64_t handle) const {
  const std::lock_guard lock(mutex_);
  const auto found = handles_.find(handle);
  if (found == handles_.end() || found->second != kind) {
    fail(Status::InvalidHandle,
         std::string(kind == HandleKind::Stream ? "the stream" : "the event") +
             " is not a live one that this grid created");
  }
}

void DeviceRuntime::Grid::checkStream(uint64_t stream) const {
  if (stream == kTailStream || stream == kFireAndForgetStream) {
    fail(Status::InvalidValue, "tail and fire-and-forget streams take no events");
  }
  if (stream > kFireAndForgetStream) check(HandleKind::Stream, stream);
}

void DeviceRuntime::Grid::checkEvent(uint64_t event) const { check(HandleKind::Event, event); }

uint64_t DeviceRuntime::Grid::enqueue(uint64_t stream, Command command) {
  if (stream > kFireAndForgetStream) check(HandleKind::Stream, stream);
  const std::lock_guard lock(mutex_);
  if (queued_.size() + tail_.size() >= kMaxQueued) {
    fail(Status::LaunchPendingCountExceeded, "the grid has queued too much work");
  }
  (stream == kTailStream ? tail_ : queued_).push_back({std::move(command), {id_, enqueued_}});
  return enqueued_++;
}

void DeviceRuntime::Grid::setLastError(uint64_t thread, Status status) {
  const std::lock_guard lock(mutex_);
  if (status == Status::Success) {
    errors_.erase(thread);
  } else {
    errors_[thread] = status;
  }
}

Status DeviceRuntime::Grid::lastError(uint64_t thread) const {
  const std::lock_guard lock(mutex_);
  const auto found = errors_.find(thread);
  return found == errors_.end() ? Status::Success : found->second;
}

void DeviceRuntime::Grid::addBuffer(uint64_t address, ParameterBuffer buffer) {
  const std::lock_guard lock(mutex_);
  buffers_[address] = std::move(buffer);
}

DeviceRuntime::ParameterBuffer DeviceRuntime::Grid::takeBuffer(uint64_t address) {
  const std::lock_guard lock(mutex_);
  auto entry = buffers_.extract(address);
  if (!entry) fail(Status::InvalidValue, "the parameter buffer is not an unused one of this grid");
  return std::move(entry.mapped());
}

DeviceRuntime::DeviceRuntime(Host& host)
    : host_(host), scratch_([this](uint64_t bytes) {
        arena_ = host_.allocate(MemoryKind::Arena, bytes);
        return arena_->address();
      }) {}

void DeviceRuntime::run(LaunchCommand launch) {
  // The modules of the children are those of this launch, which must keep them loaded.
  const auto function = launch.function;
  std::deque<Work> work;
  work.push_back({std::move(launch)});
  runAll(std::move(work));
}

/// Depth first without recursion, as a kernel may tail-launch itself any number of times.
void DeviceRuntime::runAll(std::deque<Work> work) {
  while (!work.empty()) {
    const uint64_t gridId =
        std::holds_alternative<LaunchCommand>(work.front().command) ? ++lastGridId_ : 0;
    try {
      host_.runAlone(work.front().command, gridId, work.front().parent);
    } catch (...) {
      retire(gridId);
      throw;
    }
    work.pop_front();
    if (const std::unique_ptr<Grid> ended = retire(gridId)) {
      std::move(ended->tail_.rbegin(), ended->tail_.rend(), std::front_inserter(work));
      std::move(ended->queued_.rbegin(), ended->queued_.rend(), std::front_inserter(work));
    }
  }
}

bool DeviceRuntime::runQueued(uint64_t gridId) {
  thread_local unsigned depth = 0;
  if (depth == kMaxWaitDepth) return false;
  ++depth;
  BOOST_SCOPE_EXIT_ALL(&) { --depth; };

  Grid& parent = grid(gridId);
  const std::lock_guard running(parent.running_);
  std::unique_lock lock(parent.mutex_);
  std::deque<Work> work = std::exchange(parent.queued_, {});
  lock.unlock();
  runAll(std::move(work));
  return true;
}

DeviceRuntime::Grid& DeviceRuntime::grid(uint64_t gridId) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Grid>& grid = grids_[gridId];
  if (!grid) grid = std::make_unique<Grid>(gridId);
  return *grid;
}

std::unique_ptr<DeviceRuntime::Grid> DeviceRuntime::retire(uint64_t gridId) {
  const std::lock_guard lock(mutex_);
  auto entry = grids_.extract(gridId);
  if (!entry) return nullptr;
  for (const auto& [address, buffer] : entry.mapped()->buffers_) scratch_.release(address);
  return std::move(entry.mapped());
}

uint64_t DeviceRuntime::intern(const std::string& text) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Memory>& copy = strings_[text];
  if (!copy) {
    copy = host_.allocate(MemoryKind::Internal, text.size() + 1);
    std::memcpy(reinterpret_cast<void*>(copy->address()), text.c_str(), text.size() + 1);
  }
  return copy->address();
}

}  // namespace ocelot::executive
