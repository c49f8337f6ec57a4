#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>

#include "ocelot/executive/device.h"
#include "ocelot/executive/grid_runner.h"
#include "ocelot/executive/host/memory_budget.h"

namespace ocelot::executive {

struct HostSettings {
  std::string name;
  /// Tells the devices of one process apart.
  unsigned index = 0;
  unsigned deviceCount = 1;
  unsigned capability = 90;
  unsigned multiprocessors = 1;
  uint64_t memoryBytes = 0;
  /// What the CPU devices of a process may take together, pinned and managed memory included.
  std::shared_ptr<MemoryBudget> hostMemory = std::make_shared<MemoryBudget>();
  /// Kernels may use any host address.
  bool hostPointers = false;
  /// For checkers: the addresses of freed memory stay unused for a while, and `Device` memory
  /// shares no page with any other kind.
  bool isolatesAllocations = false;
  LoadOptions load;
  GridRunner::Settings runner;
  /// See `Launch::seed`.
  std::optional<uint64_t> seed;
  /// Runs the launches that are looked into or shuffled; null if the device's engine does.
  std::shared_ptr<Engine> emulator;
};

DeviceProperties describeHostDevice(const HostSettings& settings);

/// A device that runs kernels in this process, with the emulator or the JIT as its engine.
class HostAdapter final : public Adapter, public std::enable_shared_from_this<HostAdapter> {
 public:
  /// What some memory counts against.
  struct Charge {
    MemoryBudget::Share onDevice;
    MemoryBudget::Share onHost;
  };

  HostAdapter(HostSettings settings, std::shared_ptr<Engine> engine);

  const DeviceProperties& properties() const override { return properties_; }
  uint64_t freeMemory() const override {
    return std::min(memory_->left(), settings_.hostMemory->left());
  }
  std::shared_ptr<Device> open() override;
  std::shared_ptr<const Memory> reserve(uint64_t bytes, uint64_t alignment,
                                        uint64_t preferred) override;
  std::shared_ptr<PhysicalMemory> createPhysicalMemory(uint64_t bytes) override;
  std::shared_ptr<PhysicalMemory> importPhysicalMemory(int descriptor) override;

  const HostSettings& settings() const { return settings_; }
  Engine& engine() const { return *engine_; }
  Engine& emulator() const { return settings_.emulator ? *settings_.emulator : *engine_; }

  struct Request {
    MemoryKind kind = MemoryKind::Device;
    uint64_t bytes = 0;
    uint64_t alignment = 1;
    bool constant = false;
    /// Of a variable, for observers.
    std::string name;
  };
  std::shared_ptr<const Memory> allocate(Request request);
  std::shared_ptr<const Memory> mapFile(FilePosition start, uint64_t bytes);
  std::shared_ptr<const Memory> registerHostMemory(uint64_t address, uint64_t bytes, bool writable);
  /// Counts memory that another CPU device has allocated as this one's. Throws
  /// `Status::OutOfMemory`.
  void adopt(const Memory& memory);

 private:
  Charge charge(uint64_t bytes, bool onDevice) const;

  HostSettings settings_;
  DeviceProperties properties_;
  std::shared_ptr<Engine> engine_;
  std::shared_ptr<MemoryBudget> memory_;
};

}  // namespace ocelot::executive
