#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ocelot/executive/services/accessor.h"

namespace ocelot::executive {

/// The checked host memory of all lanes of a load, store or atomic. Most warps stay inside one
/// allocation or arena, and are checked as a whole; the rest go lane by lane through `Accessor`.
class WarpAccess {
 public:
  enum class Shape : uint8_t {
    /// All lanes use `base()`.
    Uniform,
    /// All 32 lanes execute, and lane n uses the n-th piece from `base()`.
    Contiguous,
    /// See `operator[]`.
    Scattered,
  };

  /// Throws the `Fault` of the lowest lane that has one. `bytes` is a power of two.
  WarpAccess(const Invocation& invocation, unsigned addressOperand, ir::Space space,
             AccessKind kind, uint32_t bytes);

  Shape shape() const { return shape_; }
  std::byte* base() const { return base_; }
  /// The first byte of an executing lane, in any shape.
  std::byte* operator[](unsigned lane) const {
    if (shape_ == Shape::Scattered) return scattered(lane);
    return shape_ == Shape::Uniform ? base_ : base_ + size_t{lane} * bytes_;
  }
  /// The same without the test of the shape.
  std::byte* scattered(unsigned lane) const { return reinterpret_cast<std::byte*>(lanes_[lane]); }
  /// The lanes whose memory is local, and so interleaved as `Place` says.
  LaneMask localLanes() const { return localLanes_; }
  /// The lanes whose memory is shared, and so out of reach of other host threads.
  LaneMask sharedLanes() const { return sharedLanes_; }

 private:
  struct Window;

  bool locateUniform(const Window& window, uint64_t address);
  template <typename Address>
  bool locateTogether(const Window& window, const Address* bases, Address displacement);
  void locateEach(Accessor& accessor, const Invocation& invocation, unsigned addressOperand);

  LaneMask mask_;
  uint32_t bytes_;
  Shape shape_ = Shape::Scattered;
  LaneMask localLanes_ = 0;
  LaneMask sharedLanes_ = 0;
  std::byte* base_ = nullptr;
  std::array<uintptr_t, kWarpSize> lanes_;
};

}  // namespace ocelot::executive
