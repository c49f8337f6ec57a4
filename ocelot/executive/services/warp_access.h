#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "ocelot/executive/services/access_window.h"
#include "ocelot/executive/services/octet.h"
#include "ocelot/semantics/lane_loops.h"

namespace ocelot::executive {

/// What the compiler is told about an instruction's address, so that it can leave tests out.
struct AnyAddress {};
template <ir::Space kSpace, typename Register>
struct AddressIn {};

/// The checked host memory of all lanes of a load, store or atomic. Most warps stay inside one
/// allocation or arena, and are checked as a whole; the rest go lane by lane through `Accessor`.
class WarpAccess {
 public:
  /// In all shapes but the last, lanes that do not execute have an address too, and may read there.
  enum class Shape : uint8_t {
    /// All lanes have one address.
    Uniform,
    /// The lanes of each octet have one address.
    Repeats,
    /// All lanes execute, and in each octet they use one piece after another.
    Runs,
    Near,
    /// The lanes are in different allocations or spaces.
    Scattered,
  };

  /// Throws the `Fault` of the lowest lane that has one. `bytes` is a power of two.
  WarpAccess(const Invocation& invocation, unsigned addressOperand, ir::Space space,
             AccessKind kind, uint32_t bytes, AnyAddress /*tag*/ = {});

  template <ir::Space kSpace, typename Register>
  WarpAccess(const Invocation& invocation, unsigned addressOperand, ir::Space /*space*/,
             AccessKind kind, uint32_t bytes, AddressIn<kSpace, Register> /*tag*/) {
    if (invocation.watcher != nullptr) announce(invocation, addressOperand, kSpace, kind, bytes);
    if (!locateByRegister<Register>(invocation, addressOperand, kSpace, kind, bytes)) [[unlikely]] {
      locateEach(invocation, addressOperand, kSpace, kind, bytes);
    }
  }

  Shape shape() const { return shape_; }
  /// The first byte of an executing lane.
  std::byte* operator[](unsigned lane) const {
    return shape_ == Shape::Scattered ? scattered_[lane] : near(lane);
  }
  /// The same for any lane, unless the shape is `Scattered`.
  std::byte* near(unsigned lane) const { return base_ + offsets_[lane]; }
  /// The lanes whose memory is local, and so interleaved as `Place` says.
  LaneMask localLanes() const { return localLanes_; }
  /// The lanes whose memory is shared, and so out of reach of other host threads.
  LaneMask sharedLanes() const { return sharedLanes_; }

 private:
  static void announce(const Invocation& invocation, unsigned addressOperand, ir::Space space,
                       AccessKind kind, uint32_t bytes);
  void locateEach(const Invocation& invocation, unsigned addressOperand, ir::Space space,
                  AccessKind kind, uint32_t bytes);

  // These return false if the lanes must be looked at one by one.
  static bool locateTogether(WarpAccess& access, const Invocation& invocation,
                             unsigned addressOperand, ir::Space space, AccessKind kind,
                             uint32_t bytes);

  template <typename Address>
  bool locateByRegister(const Invocation& invocation, unsigned addressOperand, ir::Space space,
                        AccessKind kind, uint32_t bytes) {
    const auto* bases = static_cast<const Address*>(invocation.operands[addressOperand]);
    const Address displacement = invocation.instruction->operands[addressOperand].value;
    return locate<Address>(invocation, space, kind, bytes,
                           [=](unsigned lane) { return bases[lane] + displacement; });
  }

  template <typename Address, typename AddressOf>
  bool locate(const Invocation& invocation, ir::Space space, AccessKind kind, uint32_t bytes,
              AddressOf addressOf) {
    const LaneMask mask = invocation.mask;
    if (mask == 0) return false;
    const Address first = addressOf(std::countr_zero(mask));
    const auto window = AccessWindow::around(*invocation.group, space, kind, first);
    // Short addresses wrap, and must not do so inside the window.
    const bool wraps = sizeof(Address) == 4 && window.begin > kWindowBytes - window.bytes;
    if (window.bytes < bytes || wraps) return false;

    // The bits of all offsets, and of the room after each, show any fault without a branch.
    const auto last = static_cast<uint32_t>(window.bytes - bytes);
    Address offsetBits = 0;
    uint32_t roomBits = 0;
    const auto place = [&](unsigned lane, Address address) {
      const Address offset = address - static_cast<Address>(window.begin);
      offsets_[lane] = static_cast<uint32_t>(offset);
      offsetBits |= offset;
      roomBits |= last - static_cast<uint32_t>(offset);
    };
    if (mask == semantics::kAllLanes) {
      semantics::forAllLanes([&](unsigned lane) { place(lane, addressOf(lane)); });
    } else {
      semantics::forAllLanes([&](unsigned lane) {
        place(lane, semantics::chooseByLane<Address>(mask, lane, addressOf(lane), first));
      });
    }
    if ((offsetBits | roomBits) >= AccessWindow::kMostBytes ||
        ((offsetBits | window.begin) & (bytes - 1)) != 0) {
      return false;
    }
    if (window.space == ir::Space::Local) {
      semantics::forAllLanes(
          [&](unsigned lane) { offsets_[lane] = localOffset(offsets_[lane], lane); });
    }
    base_ = window.data;
    localLanes_ = window.space == ir::Space::Local ? mask : 0;
    sharedLanes_ = window.space == ir::Space::Shared ? mask : 0;
    shape_ = findShape(mask, bytes);
    return true;
  }

  Shape findShape(LaneMask mask, uint32_t bytes) const {
    using Words = Octet<uint32_t>::Vector;
    const Words run = Words{0, 1, 2, 3, 4, 5, 6, 7} * bytes;
    Words spread = {};
    Words uneven = {};
    uint32_t apart = 0;
    for (unsigned lane = 0; lane < kWarpSize; lane += kOctetLanes) {
      const Words steps = Octet<uint32_t>::load(&offsets_[lane]) - offsets_[lane];
      spread |= steps;
      uneven |= steps ^ run;
      apart |= offsets_[lane] ^ offsets_[0];
    }
    if (mask == semantics::kAllLanes && isZero(uneven)) return Shape::Runs;
    if (!isZero(spread)) return Shape::Near;
    return apart == 0 ? Shape::Uniform : Shape::Repeats;
  }

  Shape shape_;
  LaneMask localLanes_;
  LaneMask sharedLanes_;
  std::byte* base_ = nullptr;
  alignas(32) std::array<uint32_t, kWarpSize> offsets_;
  std::array<std::byte*, kWarpSize> scattered_;
};

}  // namespace ocelot::executive
