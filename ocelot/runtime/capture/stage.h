#pragma once

#include "ocelot/runtime/capture/address_claim.h"
#include "ocelot/runtime/capture/capture_file.h"
#include "ocelot/runtime/capture/comparison.h"
#include "ocelot/runtime/capture/device_state.h"

namespace ocelot::runtime::capture {

/// A captured module on the device that replays it.
struct StagedModule {
  std::shared_ptr<const ir::Module> code;
  std::shared_ptr<executive::DeviceModule> loaded;
};

/// The addresses that the module's functions had.
std::vector<uint64_t> functionAddressesIn(const CaptureReader& capture);

/// Loads a module so that its code finds its variables and functions where the capture has them.
/// The variables must have memory by now.
StagedModule stageModule(const std::shared_ptr<const ir::Module>& code,
                         const CaptureReader& capture, executive::Device& device, MemoryPort& port,
                         const AddressClaim& claim);

/// A device's memory, heap and textures as a capture has them, for as long as this lives.
class Stage {
 public:
  Stage(const CaptureReader& capture, executive::Device& device, MemoryPort& port,
        AddressClaim& claim);
  Stage(const Stage&) = delete;
  ~Stage();

  /// Fills in what was there before the launch.
  void set(const StagedModule& module);

  /// Compares what is there now with the captured result.
  Comparison compare(const StagedModule& module, Tolerance tolerance);

 private:
  /// Where a buffer is on this device.
  struct Home {
    MemoryPort::MemoryHandle memory;
    uint64_t address = 0;
  };

  void fill(uint32_t buffer, const Home& home, uint64_t bytes, bool isZeroed);
  void setHeap();
  void createTextures();

  const CaptureReader& capture_;
  const LaunchRecord& record_;
  executive::Device& device_;
  MemoryPort& port_;
  bool isHostMemory_;
  AddressClaim::Backing backing_;
  /// By buffer.
  std::vector<Home> homes_;
  std::vector<uint64_t> textures_;
  bool isAnnounced_ = false;
};

}  // namespace ocelot::runtime::capture
