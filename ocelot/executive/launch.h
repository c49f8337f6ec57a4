#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace ocelot::trace {
class Observer;
}

namespace ocelot::executive {

class DeviceServices;
class Kernel;

struct Dim3 {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;

  uint64_t count() const { return uint64_t{x} * y * z; }
  /// The coordinates of the element with this linear index; x varies fastest.
  Dim3 at(uint64_t index) const {
    return {static_cast<uint32_t>(index % x), static_cast<uint32_t>(index / x % y),
            static_cast<uint32_t>(index / x / y)};
  }
  /// The inverse of `at`.
  uint64_t indexOf(Dim3 element) const {
    return (uint64_t{element.z} * y + element.y) * x + element.x;
  }
  bool operator==(const Dim3&) const = default;
};

/// One run of a kernel, already checked against the device's limits.
struct Launch {
  const Kernel* kernel = nullptr;
  Dim3 grid;
  Dim3 block;
  Dim3 cluster;
  bool explicitCluster = false;
  /// All blocks must be live at once, and `environment` points to the grid's workspace.
  bool cooperative = false;
  uint32_t dynamicSharedBytes = 0;
  /// `cudaLimitStackSize`: room for recursion and `alloca`.
  uint32_t stackBytes = 1024;
  uint32_t multiprocessors = 1;
  uint64_t gridId = 0;
  /// `%envreg0` to `%envreg31`.
  std::array<uint32_t, 32> environment = {};
  /// Laid out as `Kernel::parameters` says.
  std::vector<std::byte> parameters;
  /// The device that runs the launch: its memory, heap, printf buffer, textures and queues.
  DeviceServices* services = nullptr;
  /// Those that look inside. With any, blocks run one after another, on the calling thread.
  std::vector<trace::Observer*> observers;
  /// Those that are told only when it begins and ends.
  std::vector<trace::Observer*> bystanders;
  /// Shuffles the order of blocks and warps, which then also run on the calling thread alone.
  std::optional<uint64_t> seed;
  /// For observers: see `trace::LaunchEvent`.
  uint32_t device = 0;
  uint64_t parentGridId = 0;
  uint64_t indexInParent = 0;
};

}  // namespace ocelot::executive
