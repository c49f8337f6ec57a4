#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ocelot/executive/address_map.h"
#include "ocelot/executive/services/accessor.h"

namespace ocelot::executive {

/// Addresses, as an instruction writes them, that can all be translated in the same way.
struct AccessWindow {
  /// No window is larger. Offsets then fit in 32 bits, with the top one to spare for tests.
  static constexpr uint32_t kMostBytes = uint32_t{1} << 31;

  uint64_t begin = 0;
  uint64_t bytes = 0;
  /// Where `begin` is in host memory; for `Local`, `Group::local`.
  std::byte* data = nullptr;
  ir::Space space = ir::Space::Global;

  /// The window that is most likely to hold `address`, or an empty one.
  static AccessWindow around(const Group& group, ir::Space space, AccessKind kind,
                             uint64_t address) {
    using ir::Space;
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
        return inGlobal(block, reads, kConstantWindow, static_cast<uint32_t>(address));
      default:
        return inGlobal(block, reads, 0, address);
    }
  }

 private:
  static AccessWindow inGlobal(const Block& block, bool reads, uint64_t origin, uint64_t address) {
    AccessibleRange range = block.launch->services->accessibleRange(origin + address);
    if (!reads && !range.writable) return {};
    if (range.bytes > kMostBytes) [[unlikely]] {
      constexpr uint64_t kHalf = kMostBytes / 2;
      const uint64_t skipped =
          std::clamp(origin + address - range.begin, kHalf, range.bytes) / kHalf * kHalf - kHalf;
      range = {range.begin + skipped, std::min<uint64_t>(range.bytes - skipped, kMostBytes)};
    }
    return {range.begin - origin, range.bytes, reinterpret_cast<std::byte*>(range.begin)};
  }
};

}  // namespace ocelot::executive
