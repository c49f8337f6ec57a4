#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ocelot/analysis/control_flow.h"

namespace ocelot::emulator {

constexpr size_t kWidestLaneBytes = 16;

/// Where in a frame each register has its array of lanes.
struct RegisterLayout {
  /// Arrays of one lane width, side by side. Only registers of the same width share an array, so
  /// that a write to some lanes leaves what the other lanes hold there alone.
  struct Bank {
    uint32_t offset = 0;
    uint32_t laneBytes = 0;
    uint32_t arrays = 0;
    /// So many of the first arrays can be read before they are written.
    uint32_t unsetArrays = 0;
  };

  /// By register; 0 for one that no instruction names.
  std::vector<uint32_t> offsets;
  std::array<Bank, 3> banks;
  uint32_t end = 0;
};

enum class Sharing : uint8_t {
  /// Registers that are never live together share an array, which keeps frames in the cache.
  ByLiveness,
  /// A register keeps its last value, for observers to read.
  None,
};

/// Lays out the registers from frame offset `begin` on.
RegisterLayout layOutRegisters(const ir::Function& function, const analysis::ControlFlow& flow,
                               Sharing sharing, uint32_t begin);

}  // namespace ocelot::emulator
