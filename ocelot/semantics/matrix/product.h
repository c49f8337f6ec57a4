#pragma once

#include <array>
#include <cstdint>

#include "ocelot/semantics/matrix/fragment.h"
#include "ocelot/semantics/numerics.h"

/// The arithmetic of `mma` and `wmma.mma`, on unpacked tiles.
namespace ocelot::semantics {

/// A tensor core cuts each term off this far below the greatest exponent among them.
constexpr int kKeptBits = 25;

/// `c` (rows by columns) += `a` (rows by depth) * `b`.
struct TileProduct {
  unsigned rows = 0;
  unsigned columns = 0;
  unsigned depth = 0;
  /// The number of elements in `b`.
  unsigned bSize = 0;
  ir::Type aType = ir::Type::None;
  ir::Type bType = ir::Type::None;
  /// What `c` holds before and after.
  ir::Type cType = ir::Type::None;
  ir::Type dType = ir::Type::None;
  Tile a;
  Tile b;
  Tile c;
  /// For each element of `a`, where in `b` the `columns` elements start that it multiplies.
  std::array<uint16_t, std::tuple_size_v<Tile>> partners;
};

/// For 8-bit and 4-bit factors.
void multiplyIntegers(TileProduct& product, bool saturate);
/// Counts the bits of `a & b`, or of `a ^ b`.
void multiplyBits(TileProduct& product, bool exclusive);
/// A chain of fused multiply-adds in f64.
void multiplyDoubles(TileProduct& product, Rounding rounding);
/// Sums the products in f32 and then adds `c`, for the `.f16` shape that tensor cores no longer
/// have.
void multiplyWithoutTensorCore(TileProduct& product);
/// For f16, bf16, tf32 and 8-bit floating-point factors, rounded as an H100's tensor core rounds.
/// It adds `termsAtOnce` products, at most 16, to the accumulator in one step.
void multiplyOnTensorCore(TileProduct& product, unsigned termsAtOnce);

}  // namespace ocelot::semantics
