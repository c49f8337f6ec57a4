#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "ocelot/devices/nvidia/gpu_adapter.h"

namespace ocelot::nvidia {

class GpuArray;

/// One of the driver's streams, and how far it is known to have got. It outlives its queue.
struct Track {
  CUstream stream = nullptr;
  /// Counts of commands.
  std::atomic<uint64_t> submitted = 0;
  std::atomic<uint64_t> ended = 0;
};

/// One of the driver's contexts. Whatever is made in it keeps it open.
class GpuDevice final : public executive::Device, public std::enable_shared_from_this<GpuDevice> {
 public:
  using Memory = executive::Memory;

  explicit GpuDevice(std::shared_ptr<const GpuAdapter> adapter);
  GpuDevice(const GpuDevice&) = delete;
  ~GpuDevice() override;

  // In memory.cpp.
  std::shared_ptr<const Memory> allocate(executive::MemoryKind kind, uint64_t bytes) override;
  std::shared_ptr<const Memory> registerHostMemory(uint64_t address, uint64_t bytes,
                                                   bool writable) override;
  std::shared_ptr<const Memory> mapFile(executive::FilePosition start, uint64_t bytes) override;

  // In textures.cpp.
  std::shared_ptr<const Memory> allocateArray(const executive::ArrayLayout& layout) override;
  uint64_t createTexture(executive::TextureUse use, semantics::Texture texture) override;
  void destroyTexture(uint64_t handle) override;

  // In module.cpp.
  std::shared_ptr<executive::DeviceModule> load(std::shared_ptr<const ir::Module> module,
                                                executive::Variables& managed) override;
  std::shared_ptr<executive::DeviceModule> loadImage(const void* image,
                                                     std::shared_ptr<const ir::Module> module,
                                                     executive::Variables& managed) override;

  // In queue.cpp.
  std::unique_ptr<executive::Queue> createQueue(int priority) override;
  bool hostCommandsMayUseQueues() const override { return false; }

  // In graph.cpp.
  bool compilesGraphs() const override { return true; }
  /// Takes launches, and copies and fills without pageable memory.
  std::shared_ptr<const executive::CompiledGraph> compileGraph(
      const executive::Queue& queue, std::vector<executive::GraphNode>&& nodes) override;

  void setPeerAccess(Device& peer, bool allowed) override;
  uint64_t limit(executive::Limit limit) const override;
  void setLimit(executive::Limit limit, uint64_t value) override;
  Status failure() const override { return failure_; }
  uint64_t failedCommands() const override { return failure_ == Status::Success ? 0 : 1; }
  Status takeError() override { return failure_; }
  /// The driver has written the output during the wait. It is a good time to `sweep`.
  void flushOutput() override { sweep(); }

  const GpuAdapter& adapter() const { return *adapter_; }

  /// Makes the context this thread's, as every use of the driver must first.
  void enter() const { driver.CtxSetCurrent(context_); }
  /// Says whether a result is a fault that ends all work, and remembers it.
  bool noteFault(CUresult result) const;
  /// `noteFault`, and then `checkResult`.
  void check(CUresult result, const char* action = nullptr) const;
  /// For a wait or a marker, which a fault ends too: throws only other errors.
  void checkWait(CUresult result, const char* action) const;
  /// Calls `attempt`, and once more after freeing what is retired if memory was short.
  void checkAllocation(const std::function<CUresult()>& attempt, const char* action);

  std::shared_ptr<Track> openTrack(int priority);
  bool isIdle(Track& track) const;
  void waitFor(Track& track) const;
  /// Says that its kernels may print. The driver writes that out only when it is waited for.
  void expectOutput() { prints_ = true; }

  CUevent takeEvent(bool timed);
  void returnEvent(CUevent event, bool timed);

  /// Calls `release` once all queues are idle. The driver's ways to free things wait for the whole
  /// context, where a kernel may be waiting for this thread. Commands thus need keep nothing alive.
  void retire(std::function<void()> release) noexcept;
  /// Releases what is retired, if the queues are idle.
  void sweep();

  /// Set while the driver runs one of our callbacks, from which it must not be called.
  static thread_local bool inCallback;

 private:
  std::shared_ptr<const GpuArray> arrayAt(uint64_t address);

  std::shared_ptr<const GpuAdapter> adapter_;
  CUcontext context_ = nullptr;
  mutable std::atomic<Status> failure_ = Status::Success;
  std::atomic<bool> prints_ = false;
  std::atomic<bool> anyRetired_ = false;

  std::mutex mutex_;
  std::vector<std::shared_ptr<Track>> tracks_;
  std::vector<std::function<void()>> retired_;
  /// Untimed, and timed.
  std::array<std::vector<CUevent>, 2> spareEvents_;
  /// By address.
  std::map<uint64_t, std::weak_ptr<const GpuArray>> arrays_;
  std::map<uint64_t, executive::TextureUse> textures_;
};

}  // namespace ocelot::nvidia
