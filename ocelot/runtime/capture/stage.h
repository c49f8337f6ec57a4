#pragma once

#include <set>

#include "ocelot/runtime/capture/address_claim.h"
#include "ocelot/runtime/capture/capture_file.h"
#include "ocelot/runtime/capture/comparison.h"
#include "ocelot/runtime/capture/device_state.h"

namespace ocelot::runtime::capture {

/// A captured module on the device that replays it.
struct StagedModule {
  std::shared_ptr<const ir::Module> code;
  std::shared_ptr<executive::DeviceModule> loaded;
  /// What `kFunctionTable` held when it was loaded.
  std::vector<uint64_t> functions;
};

/// Loads a module so that its code finds its variables where the capture has them, which must have
/// memory by now.
StagedModule stageModule(std::shared_ptr<const ir::Module> code, const LaunchRecord& record,
                         executive::Device& device, MemoryPort& port, const AddressClaim& claim);

/// A device's memory, heap and textures as a capture has them, for as long as this lives.
class Stage {
 public:
  Stage(const CaptureReader& capture, executive::Device& device, MemoryPort& port,
        AddressClaim& claim);
  Stage(const Stage&) = delete;
  ~Stage();

  /// Fills in what was there before the launch.
  void set(const StagedModule& module);
  /// The launch's arguments, as this device needs them.
  std::string arguments() const;
  /// Whether some of the captured pointers to functions cannot be told from other numbers.
  bool mayMissFunctions() const;

  /// Compares what is there now with the captured result.
  Comparison compare(const StagedModule& module, Tolerance tolerance);

 private:
  /// Where a buffer is on this device.
  struct Home {
    MemoryPort::MemoryHandle memory;
    uint64_t address = 0;
  };

  void matchFunctions(const StagedModule& module);
  void translate(uint64_t address, std::span<char> bytes) const;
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
  /// This device's addresses of functions, by the captured ones, where they differ.
  std::map<uint64_t, uint64_t> functions_;
  /// The words that the module initialises with such an address.
  std::set<uint64_t> functionSlots_;
  bool isAnnounced_ = false;
};

}  // namespace ocelot::runtime::capture
