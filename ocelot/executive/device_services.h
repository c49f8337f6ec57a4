#pragma once

#include <cstdint>
#include <string>

namespace ocelot::executive {

class DeviceHeap;
class DeviceRuntime;
class PrintfBuffer;
class TextureTable;

/// A stretch of global memory that kernels may use. Its addresses are host addresses.
struct AccessibleRange {
  uint64_t begin = 0;
  uint64_t bytes = 0;
  bool writable = true;

  bool contains(uint64_t address, uint64_t size = 1) const {
    return size <= bytes && address - begin <= bytes - size;
  }
};

/// What a running kernel needs from its device. Many host threads call it at once.
class DeviceServices {
 public:
  virtual ~DeviceServices() = default;

  /// A range around `address` of device, constant, pinned, managed or registered memory (or of any
  /// memory, if host pointers are allowed); an empty one if kernels may not use the address. It
  /// need not be the whole allocation, but the larger it is, the less often it is asked for.
  /// Called for most global accesses of a warp, so in the device range it takes no lock.
  virtual AccessibleRange accessibleRange(uint64_t address) const = 0;

  /// Why kernels may not use an address, to follow "the address" in a message: "is 4 bytes past
  /// the end of an allocation of 400 bytes".
  virtual std::string explainAddress(uint64_t /*address*/) const {
    return "is not in any allocation";
  }

  /// Whether some accessible memory lies outside the device range, or lacks `kAllocationSlack`
  /// around it. Compiled code is quicker to make and to run if none does.
  virtual bool hasScatteredMemory() const { return true; }

  virtual DeviceHeap& heap() = 0;
  virtual PrintfBuffer& printfBuffer() = 0;
  virtual const TextureTable& textures() const = 0;
  /// Null if kernels cannot launch kernels.
  virtual DeviceRuntime* deviceRuntime() { return nullptr; }
};

}  // namespace ocelot::executive
