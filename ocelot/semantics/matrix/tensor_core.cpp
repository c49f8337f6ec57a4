#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <span>

#include "hydrazine/simd.h"
#include "ocelot/semantics/matrix/product.h"

// A tensor core adds up to 16 exact products to the accumulator in one step. It aligns all terms
// to the greatest exponent among them, without normalising the products, and cuts each off 25 bits
// below that. The sum is then truncated to f32, or rounded to the nearest f16.
namespace ocelot::semantics {
namespace {

using ir::Type;

/// Columns that are computed side by side.
constexpr unsigned kWidth = 8;
/// Stands for the exponent of zero, which takes no part in the alignment.
constexpr int kNoExponent = -1000;
/// The unit of a step is never finer than 2 to the power of this, less `kKeptBits`.
constexpr int kLeastAlignment = -133;

using Sums = std::array<float, kWidth>;

// Left to itself, g++ interchanges the loops over terms and columns and vectorises neither.
using Integers = int __attribute__((vector_size(kWidth * sizeof(int))));
using Floats = float __attribute__((vector_size(kWidth * sizeof(float))));

template <typename Columns>
void loadColumns(Columns& columns, const void* first) {
  std::memcpy(&columns, first, sizeof columns);
}

/// For exponents of normal numbers.
template <typename T>
T powerOfTwo(int exponent) {
  using Bits = typename Format<T>::Bits;
  return fromBits<T>(static_cast<Bits>(exponent + Format<T>::kBias) << Format<T>::kFractionBits);
}

int leastExponentOf(Type type) {
  const bool wide = type == Type::F32 || type == Type::TF32 || type == Type::BF16;
  return 1 - (wide ? Format<float>::kBias : Format<Half>::kBias);
}

/// The exponent of `value` in a format whose subnormal numbers have the exponent `least`.
int exponentOf(float value, int least) {
  const int biased = static_cast<int>(magnitudeOf(value) >> Format<float>::kFractionBits);
  return value == 0 ? kNoExponent : std::max(biased - Format<float>::kBias, least);
}

template <typename T>
void decodeAs(std::span<const uint64_t> tile, float* values) {
  for (size_t i = 0; i < tile.size(); ++i) values[i] = toFloat(fromBits<T>(tile[i]));
}

void decode(std::span<const uint64_t> tile, Type type, float* values) {
  if (type == Type::F16) return decodeAs<Half>(tile, values);
  if (type == Type::BF16) return decodeAs<BFloat16>(tile, values);
  if (type == Type::E4M3) return decodeAs<E4M3>(tile, values);
  if (type == Type::E5M2) return decodeAs<E5M2>(tile, values);
  const uint32_t kept = type == Type::TF32 ? kTf32Mask : ~uint32_t{0};
  for (size_t i = 0; i < tile.size(); ++i) values[i] = fromBits<float>(tile[i] & kept);
}

/// A factor, with each finite element split into a significand below 2 and an exponent.
struct Factor {
  static constexpr size_t kSize = std::tuple_size_v<Tile>;

  Factor(const Tile& tile, unsigned count, Type type) {
    decode({tile.data(), count}, type, values.data());
    const int least = leastExponentOf(type);
    for (unsigned i = 0; i < count; ++i) {
      const float value = std::isfinite(values[i]) ? values[i] : 0;
      finite &= value == values[i];
      exponents[i] = exponentOf(value, least);
      significands[i] =
          static_cast<float>(value * powerOfTwo<double>(-std::max(exponents[i], least)));
    }
  }

  bool finite = true;
  std::array<float, kSize> values;
  std::array<float, kSize> significands;
  std::array<int, kSize> exponents;
};

/// The elements of `a` whose products are added in one step.
struct Terms {
  unsigned count = 0;
  std::array<uint16_t, 16> elements;

  void add(unsigned element) { elements.at(count++) = element; }
  const uint16_t* begin() const { return elements.data(); }
  const uint16_t* end() const { return elements.data() + count; }
};

class TensorCore {
 public:
  explicit TensorCore(const TileProduct& product)
      : partners_(product.partners),
        a_(product.a, product.rows * product.depth, product.aType),
        b_(product.b, product.bSize, product.bType),
        inHalves_(product.cType == Type::F16 && product.dType == Type::F16) {}

  /// Adds the terms to the sums of `kWidth` columns from `column` on.
  void step(const Terms& terms, unsigned column, Sums& sums) const {
    Integers top = {};
    Integers units = {};
    findGreatestExponents(terms, column, sums, top);
    addProducts(terms, column, top, units);
    for (unsigned j = 0; j < kWidth; ++j) {
      const double addend = sums[j] * powerOfTwo<double>(kKeptBits - top[j]);
      const double cut = std::isfinite(addend) ? static_cast<int>(addend) : addend;
      double sum = (units[j] + cut) * powerOfTwo<double>(top[j] - kKeptBits);
      if (!a_.finite || !b_.finite) sum = withInfinities(terms, column + j, sum);
      sums[j] = inHalves_ ? toFloat(roundTo<Half>(sum)) : truncated(sum);
      // A sum that rounds to zero loses its sign.
      sums[j] += 0.0F;
    }
  }

  /// An addition outside the tensor core, in the accumulator's format.
  float add(float a, float b) const {
    return inHalves_ ? toFloat(roundTo<Half>(double{a} + b)) : a + b;
  }

 private:
  static float truncated(double sum) {
    const bool overflows = std::fabs(sum) >= powerOfTwo<double>(Format<float>::kBias + 1);
    const auto nearest = static_cast<float>(sum);
    const bool overshot = std::fabs(nearest) > std::fabs(sum) && !overflows;
    return fromBits<float>(toBits(nearest) - (overshot ? 1 : 0));
  }

  void findGreatestExponents(const Terms& terms, unsigned column, const Sums& sums,
                             Integers& top) const {
    const int least = leastExponentOf(inHalves_ ? Type::F16 : Type::F32);
    for (unsigned j = 0; j < kWidth; ++j) {
      top[j] = std::max(exponentOf(sums[j], least), kLeastAlignment);
    }
    for (const unsigned i : terms) {
      Integers exponents;
      loadColumns(exponents, &b_.exponents[partners_[i] + column]);
      exponents += a_.exponents[i];
      top = exponents > top ? exponents : top;
    }
  }

  /// A product is below 2^27 units, so 16 of them fit in an `int`.
  void addProducts(const Terms& terms, unsigned column, const Integers& top,
                   Integers& units) const {
    for (const unsigned i : terms) {
      Integers biased;
      Floats significands;
      loadColumns(biased, &b_.exponents[partners_[i] + column]);
      loadColumns(significands, &b_.significands[partners_[i] + column]);
      biased += a_.exponents[i] + kKeptBits + Format<float>::kBias - top;
      // What lies below the range of f32 is scaled by zero.
      const Integers scaleBits = (biased & ~(biased >> 31)) << Format<float>::kFractionBits;
      Floats scale;
      loadColumns(scale, &scaleBits);
      units += __builtin_convertvector(significands * a_.significands[i] * scale, Integers);
    }
  }

  double withInfinities(const Terms& terms, unsigned column, double sum) const {
    for (const unsigned i : terms) {
      const double term = double{a_.values[i]} * b_.values[partners_[i] + column];
      if (!std::isfinite(term)) sum += term;
    }
    return sum;
  }

  const decltype(TileProduct::partners)& partners_;
  Factor a_;
  Factor b_;
  bool inHalves_;
};

void addRow(const TensorCore& core, unsigned first, unsigned depth, unsigned termsAtOnce,
            unsigned column, Sums& sums) {
  for (unsigned start = first; start < first + depth; start += termsAtOnce) {
    Terms terms;
    for (unsigned i = start; i < start + termsAtOnce; ++i) terms.add(i);
    core.step(terms, column, sums);
  }
}

/// An H100 widens 8-bit factors to f16 and multiplies the low pair of each register, then the high
/// pair. The accumulator is added last.
void addRowOfBytes(const TensorCore& core, unsigned first, unsigned depth, unsigned column,
                   Sums& sums) {
  std::array<Terms, 2> halves;
  for (unsigned i = first; i < first + depth; ++i) halves[i / 2 % 2].add(i);
  Sums products = {};
  for (const Terms& terms : halves) core.step(terms, column, products);
  for (unsigned j = 0; j < kWidth; ++j) sums[j] = core.add(sums[j], products[j]);
}

void multiplyRows(TileProduct& product, unsigned termsAtOnce) {
  const TensorCore core(product);
  const bool ofBytes = ir::bitsOf(product.aType) == 8;
  for (unsigned row = 0; row < product.rows; ++row) {
    for (unsigned column = 0; column < product.columns; column += kWidth) {
      uint64_t* elements = &product.c[row * product.columns + column];
      Sums sums;
      decode({elements, kWidth}, product.cType, sums.data());
      if (ofBytes) {
        addRowOfBytes(core, row * product.depth, product.depth, column, sums);
      } else {
        addRow(core, row * product.depth, product.depth, termsAtOnce, column, sums);
      }
      for (unsigned j = 0; j < kWidth; ++j) {
        elements[j] = product.dType == Type::F16 ? toBits(roundTo<Half>(sums[j]))
                                                 : toBits(canonical(sums[j]));
      }
    }
  }
}

}  // namespace

void multiplyOnTensorCore(TileProduct& product, unsigned termsAtOnce) {
  hydrazine::forHost<multiplyRows>()(product, termsAtOnce);
}

}  // namespace ocelot::semantics
