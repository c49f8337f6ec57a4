#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "ocelot/executive/device.h"
#include "ocelot/executive/device_heap.h"
#include "ocelot/executive/device_runtime.h"
#include "ocelot/executive/device_services.h"
#include "ocelot/executive/grid_runner.h"
#include "ocelot/executive/host/host_adapter.h"
#include "ocelot/executive/printf_buffer.h"

namespace ocelot::executive {

/// One context on a CPU device.
class HostDevice final : public Device,
                         public DeviceServices,
                         private DeviceRuntime::Host,
                         public std::enable_shared_from_this<HostDevice> {
 public:
  explicit HostDevice(std::shared_ptr<HostAdapter> adapter);

  std::shared_ptr<const Memory> allocate(MemoryKind kind, uint64_t bytes) override;
  std::shared_ptr<const Memory> registerHostMemory(uint64_t address, uint64_t bytes,
                                                   bool writable) override;
  std::shared_ptr<const Memory> mapFile(FilePosition start, uint64_t bytes) override {
    return adapter_->mapFile(start, bytes);
  }
  std::shared_ptr<DeviceModule> load(std::shared_ptr<const ir::Module> module,
                                     Variables& managed) override;
  uint64_t createTexture(TextureUse use, semantics::Texture texture) override {
    return textures_.add(use, std::move(texture));
  }
  void destroyTexture(uint64_t handle) override { textures_.remove(handle); }
  std::unique_ptr<Queue> createQueue(int priority) override;
  uint64_t limit(Limit limit) const override;
  void setLimit(Limit limit, uint64_t value) override;
  Status failure() const override { return failure_; }
  uint64_t failedCommands() const override { return failedCommands_; }
  Status takeError() override;
  void flushOutput() override { printfBuffer_.flush(); }

  AccessibleRange accessibleRange(uint64_t address) const override;
  bool hasScatteredMemory() const override;
  std::string explainAddress(uint64_t address) const override;
  DeviceHeap& heap() override { return heap_; }
  PrintfBuffer& printfBuffer() override { return printfBuffer_; }
  const TextureTable& textures() const override { return textures_; }
  TextureTable& textures() { return textures_; }
  DeviceRuntime* deviceRuntime() override { return &deviceRuntime_; }

  /// Does a command's work on the calling thread. What goes wrong is reported and becomes the
  /// device's failure.
  void execute(Command command) noexcept;

 private:
  void runAlone(Command& command, uint64_t gridId, trace::Parent parent) override;
  std::shared_ptr<const DeviceFunction> functionAt(uint64_t address) const override;
  const DeviceProperties& properties() const override { return adapter_->properties(); }
  unsigned ordinal() const override { return adapter_->settings().index; }
  unsigned deviceCount() const override { return adapter_->settings().deviceCount; }

  void runGrid(LaunchCommand& command, uint64_t gridId, trace::Parent parent);
  void run(LaunchCommand& command) { deviceRuntime_.run(std::move(command)); }
  void run(const CopyCommand& command, trace::Parent parent = {}) const;
  void run(const FillCommand& command, trace::Parent parent = {}) const;
  void run(const HostCommand& command);
  void run(const WaitValueCommand& command) const;
  static void run(const WaitCommand& command) { command.marker->wait(); }
  static void run(const ReleaseCommand& /*command*/) {}

  uint64_t takeHeapArena(uint64_t bytes);
  void report(Status status, std::string_view text);

  std::shared_ptr<HostAdapter> adapter_;
  GridRunner runner_;
  std::shared_ptr<const Memory> heapArena_;
  DeviceHeap heap_;
  PrintfBuffer printfBuffer_;
  TextureTable textures_;
  /// By `Limit`, with an H100's defaults.
  std::array<std::atomic<uint64_t>, 7> limits_ = {1024, 8650752, DeviceHeap::kDefaultBytes, 0, 2048,
                                                  64,   9830400};
  DeviceRuntime deviceRuntime_{*this};
  std::atomic<uint64_t> failedCommands_ = 0;
  std::atomic<Status> failure_ = Status::Success;
  std::atomic<Status> uncollected_ = Status::Success;
};

}  // namespace ocelot::executive
