#pragma once

#include <array>
#include <cstdint>

#include "ocelot/semantics/matrix/fragment.h"

namespace ocelot::semantics {

/// The common dense products, straight from a warp's registers in vectors, with the results of
/// product.h. The accumulator is taken in blocks of 8 by 8. If its lines are columns, the factors
/// change places.
struct BlockProduct {
  /// The most that any shape has: groups of eight lines, and registers along the depth.
  static constexpr unsigned kMostGroups = 4;
  static constexpr unsigned kMostChunks = 4;

  struct Matrix {
    ir::Type type = ir::Type::None;
    unsigned groups = 0;
    /// By group of lines, and then by chunk of a factor or by block of an accumulator. A block
    /// takes two registers unless it is of f16; this is the first.
    std::array<std::array<uint8_t, kMostChunks>, kMostGroups> operands = {};
  };

  /// Each array is in the order of the operands: D, A, B and C.
  BlockProduct(const std::array<Fragment, 4>& fragments, const std::array<ir::Type, 4>& types,
               unsigned stepCount, bool saturate);

  /// For all lanes, and f64 only to nearest. Returns false, having written nothing, for a form, a
  /// host or values (infinite, NaN, near the ends of the range) that it leaves to product.h.
  bool multiply(Operands operands) const;

  Matrix d;
  /// The factor that has the accumulator's lines, and the one whose lines run across them.
  Matrix down;
  Matrix across;
  Matrix c;
  unsigned chunks = 0;
  /// A tensor core rounds after each step.
  unsigned steps;
  bool saturates;
  unsigned resultRegisters;
};

}  // namespace ocelot::semantics
