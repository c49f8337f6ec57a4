#include "ocelot/executive/services/warp_access.h"

#include <algorithm>
#include <bit>

#include "hydrazine/bits.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/services/lanes.h"

namespace ocelot::executive {

using hydrazine::SetBits;
using ir::Space;

/// Addresses, as an instruction writes them, that can all be translated in the same way.
struct WarpAccess::Window {
  uint64_t begin = 0;
  uint64_t bytes = 0;
  /// Where `begin` is in host memory; for `Local`, `Group::local`.
  std::byte* data = nullptr;
  Space space = Space::Global;

  /// The window that is most likely to hold `address`, or an empty one.
  static Window around(const Group& group, Space space, AccessKind kind, uint64_t address) {
    const Block& block = *group.block;
    uint64_t begin = 0;
    if (space == Space::Generic) {
      begin = address & ~(kWindowBytes - 1);
      space = begin == kSharedWindow      ? Space::Shared
              : begin == kLocalWindow     ? Space::Local
              : begin == kParameterWindow ? Space::Param
                                          : Space::Global;
    }
    const bool reads = kind == AccessKind::Read;
    switch (space) {
      case Space::Shared:
      case Space::SharedCluster:
        return {begin, block.sharedBytes, block.shared, Space::Shared};
      case Space::Local:
        return {begin, block.localBytes, group.local, space};
      case Space::Param:
        return {begin, reads ? block.launch->parameters.size() : 0,
                const_cast<std::byte*>(block.parameters), space};
      case Space::Const:
        return global(block, reads, kConstantWindow, static_cast<uint32_t>(address));
      default:
        return global(block, reads, 0, address);
    }
  }

  static Window global(const Block& block, bool reads, uint64_t origin, uint64_t address) {
    const AccessibleRange range = block.launch->services->accessibleRange(origin + address);
    if (!reads && !range.writable) return {};
    // The test of many offsets at once needs the top bit for itself.
    return {range.begin - origin, std::min(range.bytes, uint64_t{1} << 62),
            reinterpret_cast<std::byte*>(range.begin), Space::Global};
  }

  /// Zero if an access of `size` bytes is aligned and inside; the window is at least that large.
  /// Results for many addresses can be merged with `|`, which needs no branch.
  uint64_t objection(uint64_t address, uint32_t size) const {
    constexpr uint64_t kTopBit = uint64_t{1} << 63;
    const uint64_t offset = address - begin;
    return ((offset | (bytes - size - offset)) & kTopBit) | (address & (size - 1));
  }
};

WarpAccess::WarpAccess(const Invocation& invocation, unsigned addressOperand, Space space,
                       AccessKind kind, uint32_t bytes)
    : mask_(invocation.mask), bytes_(bytes) {
  if (mask_ == 0) {
    return;
  }
  Accessor accessor(invocation, space, kind);
  if (invocation.watcher != nullptr) {
    accessor.announce(addressOperand, bytes);
  }
  const ir::Operand& operand = invocation.instruction->operands[addressOperand];
  const uint64_t first = addressOf(invocation, addressOperand, std::countr_zero(mask_));
  const Window window = Window::around(*invocation.group, space, kind, first);
  const void* bases = invocation.operands[addressOperand];
  bool located = false;
  if (window.bytes >= bytes) {
    if (operand.isImmediate()) {
      located = locateUniform(window, first);
    } else if (operand.type == ir::Type::U32) {
      located =
          locateTogether<uint32_t>(window, static_cast<const uint32_t*>(bases), operand.value);
    } else {
      located =
          locateTogether<uint64_t>(window, static_cast<const uint64_t*>(bases), operand.value);
    }
  }
  if (located) {
    localLanes_ = window.space == Space::Local ? mask_ : 0;
    sharedLanes_ = window.space == Space::Shared ? mask_ : 0;
  } else {
    locateEach(accessor, invocation, addressOperand);
  }
}

bool WarpAccess::locateUniform(const Window& window, uint64_t address) {
  if (window.objection(address, bytes_) != 0) {
    return false;
  }
  const uint64_t offset = address - window.begin;
  if (window.space != Space::Local) {
    shape_ = Shape::Uniform;
    base_ = window.data + offset;
  } else if (bytes_ == sizeof(uint32_t) && mask_ == semantics::kAllLanes) {
    shape_ = Shape::Contiguous;
    base_ = window.data + localOffset(offset, 0);
  } else {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      lanes_[lane] = reinterpret_cast<uintptr_t>(window.data) + localOffset(offset, lane);
    }
  }
  return true;
}

template <typename Address>
bool WarpAccess::locateTogether(const Window& window, const Address* __restrict bases,
                                Address displacement) {
  const auto address = [=](unsigned lane) -> uint64_t {
    return static_cast<Address>(bases[lane] + displacement);
  };
  if (mask_ == semantics::kAllLanes) {
    const Address stride = bases[1] - bases[0];
    const bool contiguous = stride == bytes_ && window.space != Space::Local;
    if ((stride == 0 || contiguous) &&
        bases[kWarpSize - 1] - bases[0] == stride * (kWarpSize - 1)) {
      Address irregular = 0;
      for (uint32_t lane = 0, distance = 0; lane < kWarpSize;
           ++lane, distance += static_cast<uint32_t>(stride)) {
        irregular |= (bases[lane] - bases[0]) ^ distance;
      }
      if (irregular == 0 && stride == 0) {
        return locateUniform(window, address(0));
      }
      if (irregular == 0 && (window.objection(address(0), bytes_) |
                             window.objection(address(kWarpSize - 1), bytes_)) == 0) {
        shape_ = Shape::Contiguous;
        base_ = window.data + (address(0) - window.begin);
        return true;
      }
    }
  }
  // Integers, since the pointers of lanes that fail the check may point anywhere. The copies tell
  // the compiler that no store changes them, so that it vectorises the loop.
  const auto data = reinterpret_cast<uintptr_t>(window.data);
  const Window bounds = window;
  const uint32_t bytes = bytes_;
  uint64_t objections = 0;
  if (window.space == Space::Local) {
    for (const unsigned lane : SetBits{mask_}) {
      objections |= bounds.objection(address(lane), bytes);
      lanes_[lane] = data + localOffset(address(lane) - bounds.begin, lane);
    }
  } else {
    forEachLane(mask_, [&](unsigned lane) {
      objections |= bounds.objection(address(lane), bytes);
      lanes_[lane] = data - bounds.begin + address(lane);
    });
  }
  return objections == 0;
}

void WarpAccess::locateEach(Accessor& accessor, const Invocation& invocation,
                            unsigned addressOperand) {
  for (const unsigned lane : SetBits{mask_}) {
    const Place place = accessor.locate(lane, addressOf(invocation, addressOperand, lane), bytes_);
    lanes_[lane] = reinterpret_cast<uintptr_t>(place.data);
    localLanes_ |= static_cast<LaneMask>(place.space == Space::Local) << lane;
    sharedLanes_ |= static_cast<LaneMask>(place.space == Space::Shared) << lane;
  }
}

}  // namespace ocelot::executive
