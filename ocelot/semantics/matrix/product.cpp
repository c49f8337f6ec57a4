#include "ocelot/semantics/matrix/product.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "hydrazine/bits.h"
#include "ocelot/semantics/floats.h"

namespace ocelot::semantics {
namespace {

/// Sets each element of `c` to `finish(sum, c)`, where the sum goes from `start(c)` through
/// `step(sum, a, b)` for each pair of factors.
template <typename Start, typename Step, typename Finish>
void fold(TileProduct& product, Start start, Step step, Finish finish) {
  for (unsigned row = 0; row < product.rows; ++row) {
    const unsigned first = row * product.depth;
    for (unsigned column = 0; column < product.columns; ++column) {
      uint64_t& element = product.c[row * product.columns + column];
      auto sum = start(element);
      for (unsigned i = first; i < first + product.depth; ++i) {
        sum = step(sum, product.a[i], product.b[product.partners[i] + column]);
      }
      element = finish(sum, element);
    }
  }
}

void extend(Tile& tile, unsigned count, ir::Type type) {
  if (!ir::isSigned(type)) return;
  const unsigned bits = ir::bitsOf(type);
  for (unsigned i = 0; i < count; ++i) tile[i] = hydrazine::signExtend(tile[i], bits);
}

int64_t startInteger(uint64_t c) { return hydrazine::signExtend(c, 32); }

float halfValue(uint64_t bits) { return toFloat(fromBits<Half>(bits)); }

}  // namespace

void multiplyIntegers(TileProduct& product, bool saturate) {
  using Limits = std::numeric_limits<int32_t>;
  extend(product.a, product.rows * product.depth, product.aType);
  extend(product.b, product.bSize, product.bType);
  fold(
      product, startInteger,
      [](int64_t sum, uint64_t a, uint64_t b) { return sum + static_cast<int64_t>(a * b); },
      [saturate](int64_t sum, uint64_t /*c*/) {
        return static_cast<uint32_t>(
            saturate ? std::clamp<int64_t>(sum, Limits::min(), Limits::max()) : sum);
      });
}

void multiplyBits(TileProduct& product, bool exclusive) {
  fold(
      product, startInteger,
      [exclusive](int64_t sum, uint64_t a, uint64_t b) {
        return sum + std::popcount(exclusive ? a ^ b : a & b);
      },
      [](int64_t sum, uint64_t /*c*/) { return static_cast<uint32_t>(sum); });
}

void multiplyDoubles(TileProduct& product, Rounding rounding) {
  fold(
      product, fromBits<double, uint64_t>,
      [rounding](double sum, uint64_t a, uint64_t b) {
        return FusedSum::directed(fromBits<double>(a), fromBits<double>(b), sum, rounding);
      },
      [](double sum, uint64_t /*c*/) { return toBits(sum); });
}

void multiplyWithoutTensorCore(TileProduct& product) {
  const bool fromHalf = product.cType == ir::Type::F16;
  const bool toHalf = product.dType == ir::Type::F16;
  fold(
      // Only an f16 result can be -0.
      product, [toHalf](uint64_t /*c*/) { return toHalf ? -0.0F : 0.0F; },
      // The product of two halves is exact in f32.
      [](float sum, uint64_t a, uint64_t b) { return sum + halfValue(a) * halfValue(b); },
      [=](float sum, uint64_t c) -> uint32_t {
        sum += fromHalf ? halfValue(c) : fromBits<float>(c);
        return toHalf ? toBits(roundTo<Half>(sum)) : toBits(canonical(sum));
      });
}

}  // namespace ocelot::semantics
