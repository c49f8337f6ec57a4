#include "ocelot/semantics/matrix/block_product.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ocelot/semantics/avx2.h"
#include "ocelot/semantics/matrix/product.h"

namespace ocelot::semantics {
namespace {

using namespace avx2;
using ir::Type;

constexpr unsigned kSide = 8;
/// The lanes that share a line.
constexpr unsigned kQuad = 4;

/// Rows of a block that are computed together, so that they share their loads.
constexpr unsigned kRows = 4;
/// A row of a block has its columns in the order 0, 2, 4, 6, 1, 3, 5, 7, as its two registers do.
using Rows = std::array<Ints, kRows>;

/// The greatest accumulator has eight registers.
using Results = std::array<std::array<uint32_t, kWarpSize>, 8>;

/// Stands for the exponent of zero, which takes no part in the alignment.
constexpr int16_t kNoExponent = -1000;
/// Between these exponents of a sum's terms, no step overflows or underflows in f32.
constexpr int kLeastTerm = -100;
constexpr int kGreatestTerm = 120;

/// One register of a factor. For `down`, the word of lane t of line n is at 4n + t. For `across`,
/// it is at 8t + the place of n in a row.
struct Chunk {
  /// The elements as f32, or as pairs of 16-bit integers.
  alignas(32) std::array<std::array<int32_t, kWarpSize>, 2> planes;
  /// Pairs of 16-bit exponents.
  alignas(32) std::array<int32_t, kWarpSize> exponents;
};

/// Only f64 has more than two chunks.
using Chunks = std::array<Chunk, 2>;
using Factor = std::array<Chunks, BlockProduct::kMostGroups>;

OCELOT_AVX2 Shorts shorts(int16_t value) { return as<Shorts>(_mm256_set1_epi16(value)); }

/// The accumulator's elements in rows `first` to `first + kRows` of a block, as f32 or s32.
OCELOT_AVX2 Rows loadRows(Type type, Operands registers, unsigned first) {
  Rows rows;
  for (unsigned row = 0; row < kRows; ++row) {
    const size_t lane = size_t{first + row} * kQuad;
    const auto* even = static_cast<const uint32_t*>(registers[0]) + lane;
    if (type != Type::F16) {
      rows[row] = loadHalves(even, static_cast<const uint32_t*>(registers[1]) + lane);
      continue;
    }
    const auto halves =
        as<Floats>(_mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(even))));
    rows[row] = as<Ints>(__builtin_shufflevector(halves, halves, 0, 2, 4, 6, 1, 3, 5, 7));
  }
  return rows;
}

OCELOT_AVX2 void storeRows(Type type, const Rows& rows, Results::value_type* registers,
                           unsigned first) {
  for (unsigned row = 0; row < kRows; ++row) {
    const size_t lane = size_t{first + row} * kQuad;
    auto* even = reinterpret_cast<__m128i*>(&registers[0][lane]);
    if (type != Type::F16) {
      _mm256_storeu2_m128i(reinterpret_cast<__m128i*>(&registers[1][lane]), even,
                           as<__m256i>(rows[row]));
      continue;
    }
    const Ints ordered = __builtin_shufflevector(rows[row], rows[row], 0, 4, 1, 5, 2, 6, 3, 7);
    _mm_storeu_si128(even, _mm256_cvtps_ph(as<Floats>(ordered), _MM_FROUND_TO_NEAREST_INT));
  }
}

/// The arithmetic of tensor_core.cpp for ordinary numbers, whose products are exact in f32.
template <Type kType>
class Reals {
 public:
  OCELOT_AVX2 explicit Reals(const BlockProduct& product)
      : inHalves_(product.c.type == Type::F16 && product.d.type == Type::F16), unusual_{} {}

  OCELOT_AVX2 bool isSettled() const { return !anyBit(unusual_); }

  OCELOT_AVX2 void decode(Type /*type*/, Ints words, Chunk& chunk, unsigned at) {
    if constexpr (kType == Type::F16) {
      const auto [low, high] = widenHalves(words);
      store(&chunk.planes[0][at], low);
      store(&chunk.planes[1][at], high);
    } else if constexpr (kType == Type::BF16) {
      store(&chunk.planes[0][at], words << 16);
      store(&chunk.planes[1][at], words & ~0xffff);
    } else {
      words &= static_cast<int32_t>(kTf32Mask);
      store(&chunk.planes[0][at], words);
      // What is left is a bf16 with the same exponent, and zero only if the tf32 is.
      words = (words | ((words & 0xffff) + 0xffff)) & ~0xffff;
    }
    const Shorts magnitudes = as<Shorts>(words) & 0x7fff;
    const Shorts isZero = magnitudes == 0;
    Shorts exponents = (magnitudes >> Format::kFractionBits) - shorts(Format::kBias);
    if constexpr (kType == Type::F16) {
      unusual_ |= as<Ints>(exponents > shorts(Format::kBias));
      exponents = greatest(exponents, shorts(1 - Format::kBias));
    } else {
      unusual_ |= as<Ints>((exponents > shorts(kGreatestTerm / 2)) |
                           ((exponents < shorts(kLeastTerm / 2)) & ~isZero));
    }
    store(&chunk.exponents[at], isZero ? shorts(kNoExponent) : exponents);
  }

  /// Adds the products of `count` chunks to the rows from `first` on.
  OCELOT_AVX2 void step(const Chunk* down, const Chunk* across, unsigned count, unsigned first,
                        Rows& rows) {
    const Rows tops = greatestExponents(down, across, count, first, rows);
    std::array<Floats, kRows> scales;
    // Unsigned, because the terms of values that are left to product.h can overflow.
    std::array<Words, kRows> units = {};
    for (unsigned row = 0; row < kRows; ++row) scales[row] = powersOfTwo(kKeptBits - tops[row]);
    for (unsigned chunk = 0; chunk < count; ++chunk) {
      for (unsigned plane = 0; plane < (kType == Type::TF32 ? 1 : 2); ++plane) {
        const int32_t* factors = &down[chunk].planes[plane][size_t{first} * kQuad];
        // Unrolled further, the loop's sums are reordered and spilt.
#pragma GCC unroll 1
        for (size_t t = 0; t < kQuad; ++t) {
          const auto partners = load<Floats>(&across[chunk].planes[plane][t * kSide]);
          for (size_t row = 0; row < kRows; ++row) {
            const auto factor = as<Floats>(splat(factors[row * kQuad + t]));
            units[row] += as<Words>(truncateToInts(factor * partners * scales[row]));
          }
        }
      }
    }
    for (unsigned row = 0; row < kRows; ++row) {
      const Ints addend = truncateToInts(as<Floats>(rows[row]) * scales[row]);
      const auto sum = as<Ints>(units[row] + as<Words>(addend));
      unusual_ |= ((sum ^ as<Ints>(units[row])) & (sum ^ addend)) >> 31;
      rows[row] = rounded(sum, powersOfTwo(tops[row] - kKeptBits));
    }
  }

 private:
  using Format = semantics::Format<std::conditional_t<kType == Type::F16, Half, BFloat16>>;

  OCELOT_AVX2 Rows greatestExponents(const Chunk* down, const Chunk* across, unsigned count,
                                     unsigned first, const Rows& rows) {
    std::array<Shorts, kRows> pairs;
    for (Shorts& pair : pairs) pair = shorts(kLeastTerm);
    for (unsigned chunk = 0; chunk < count; ++chunk) {
      const int32_t* exponents = &down[chunk].exponents[size_t{first} * kQuad];
      for (size_t t = 0; t < kQuad; ++t) {
        const auto partners = load<Shorts>(&across[chunk].exponents[t * kSide]);
        for (size_t row = 0; row < kRows; ++row) {
          pairs[row] =
              greatest(pairs[row], as<Shorts>(splat(exponents[row * kQuad + t])) + partners);
        }
      }
    }
    const Ints leastOwn = splat(inHalves_ ? 1 - semantics::Format<Half>::kBias : kLeastTerm);
    Rows tops;
    for (unsigned row = 0; row < kRows; ++row) {
      const Ints magnitude = rows[row] & 0x7fffffff;
      const Ints own = (magnitude >> 23) - 127;
      const Ints isNumber = magnitude > 0;
      unusual_ |= (own > kGreatestTerm) | ((own < kLeastTerm) & isNumber);
      const Ints top = as<Ints>(greatest(pairs[row], as<Shorts>(as<Ints>(pairs[row]) << 16))) >> 16;
      tops[row] = greatest(top, isNumber ? greatest(own, leastOwn) : top);
    }
    return tops;
  }

  /// `sum * unit` as the bits of an f32.
  OCELOT_AVX2 Ints rounded(Ints sum, Floats unit) const {
    const auto size = as<Words>(_mm256_abs_epi32(as<__m256i>(sum)));
    // With the first of the bits that do not fit cleared, rounding to nearest truncates.
    const Floats cut = toFloats(as<Ints>(size & ~(size >> 24)));
    const Ints bits = as<Ints>(cut * unit) | (sum & INT32_MIN);
    if (!inHalves_) return bits;
    const Ints odd = bits | ((truncateToInts(cut) != as<Ints>(size)) & 1);
    const Floats half =
        _mm256_cvtph_ps(_mm256_cvtps_ph(as<Floats>(odd), _MM_FROUND_TO_NEAREST_INT));
    return as<Ints>(half + 0.0F);
  }

  bool inHalves_;
  Ints unusual_;
};

/// For 8-bit factors.
class Integers {
 public:
  explicit Integers(const BlockProduct& product) : saturates_(product.saturates) {}

  static bool isSettled() { return true; }

  OCELOT_AVX2 static void decode(Type type, Ints words, Chunk& chunk, unsigned at) {
    const Shorts kept = shorts(type == Type::S8 ? -1 : 0xff);
    store(&chunk.planes[0][at], (as<Shorts>(words << 8) >> 8) & kept);
    store(&chunk.planes[1][at], (as<Shorts>(words) >> 8) & kept);
  }

  OCELOT_AVX2 void step(const Chunk* down, const Chunk* across, unsigned count, unsigned first,
                        Rows& rows) const {
    Rows products = {};
    for (unsigned chunk = 0; chunk < count; ++chunk) {
      for (unsigned plane = 0; plane < 2; ++plane) {
        const int32_t* factors = &down[chunk].planes[plane][size_t{first} * kQuad];
#pragma GCC unroll 1
        for (size_t t = 0; t < kQuad; ++t) {
          const auto partners = load<__m256i>(&across[chunk].planes[plane][t * kSide]);
          for (size_t row = 0; row < kRows; ++row) {
            const auto factor = as<__m256i>(splat(factors[row * kQuad + t]));
            products[row] += as<Ints>(_mm256_madd_epi16(factor, partners));
          }
        }
      }
    }
    for (unsigned row = 0; row < kRows; ++row) {
      const auto sum = as<Ints>(as<Words>(rows[row]) + as<Words>(products[row]));
      const Ints overflowed = ((sum ^ rows[row]) & (sum ^ products[row])) < 0;
      rows[row] = (overflowed & (saturates_ ? -1 : 0)) ? (rows[row] >> 31) ^ INT32_MAX : sum;
    }
  }

 private:
  bool saturates_;
};

template <bool kAcross, typename Arithmetic>
OCELOT_AVX2 void decodeFactor(const BlockProduct::Matrix& matrix, unsigned chunks,
                              Operands operands, Arithmetic& arithmetic, Factor& factor) {
  for (unsigned group = 0; group < matrix.groups; ++group) {
    for (unsigned chunk = 0; chunk < chunks; ++chunk) {
      const auto* lanes = static_cast<const uint32_t*>(operands[matrix.operands[group][chunk]]);
      std::array<Ints, 4> words;
      for (size_t i = 0; i < words.size(); ++i) words[i] = load<Ints>(lanes + i * kWidth);
      if constexpr (kAcross) words = transposeHalves(words);
      for (unsigned i = 0; i < words.size(); ++i) {
        arithmetic.decode(matrix.type, words[i], factor[group][chunk], i * kWidth);
      }
    }
  }
}

template <typename Arithmetic>
OCELOT_AVX2 [[gnu::flatten]] bool multiplyWith(const BlockProduct& product, Operands operands) {
  Arithmetic arithmetic(product);
  Factor down;
  Factor across;
  decodeFactor<false>(product.down, product.chunks, operands, arithmetic, down);
  decodeFactor<true>(product.across, product.chunks, operands, arithmetic, across);

  alignas(32) Results results;
  const unsigned count = product.chunks / product.steps;
  for (unsigned i = 0; i < product.down.groups; ++i) {
    for (unsigned j = 0; j < product.across.groups; ++j) {
      for (unsigned first = 0; first < kSide; first += kRows) {
        Rows rows = loadRows(product.c.type, operands + product.c.operands[i][j], first);
        for (unsigned chunk = 0; chunk < product.chunks; chunk += count) {
          arithmetic.step(&down[i][chunk], &across[j][chunk], count, first, rows);
        }
        storeRows(product.d.type, rows, &results[product.d.operands[i][j]], first);
      }
    }
  }
  if (!arithmetic.isSettled()) return false;
  for (unsigned i = 0; i < product.resultRegisters; ++i) {
    auto* lanes = static_cast<uint32_t*>(operands[i]);
    for (unsigned at = 0; at < kWarpSize; at += kWidth)
      store(lanes + at, load<Ints>(&results[i][at]));
  }
  return true;
}

/// These shapes are one block wide. A vector holds a line of one register.
OCELOT_AVX2 bool multiplyInDoubles(const BlockProduct& product, Operands operands) {
  const auto lanesOf = [&](unsigned operand) { return static_cast<double*>(operands[operand]); };
  std::array<std::array<Doubles, kSide>, 4> results;
  Doubles total = {};
  for (unsigned group = 0; group < product.down.groups; ++group) {
    for (size_t odd = 0; odd < 2; ++odd) {
      std::array<Doubles, kSide> sums;
      const double* addends = lanesOf(product.c.operands[group][0] + odd);
      for (size_t row = 0; row < kSide; ++row) sums[row] = load<Doubles>(addends + row * kQuad);
      for (unsigned chunk = 0; chunk < product.chunks; ++chunk) {
        const double* factors = lanesOf(product.down.operands[group][chunk]);
        const double* across = lanesOf(product.across.operands[0][chunk]) + odd * kQuad;
        for (size_t t = 0; t < kQuad; ++t) {
          const Doubles partners = {across[t], across[8 + t], across[16 + t], across[24 + t]};
          for (size_t row = 0; row < kSide; ++row) {
            sums[row] =
                _mm256_fmadd_pd(_mm256_set1_pd(factors[row * kQuad + t]), partners, sums[row]);
          }
        }
      }
      for (size_t row = 0; row < kSide; ++row) {
        results[product.d.operands[group][0] + odd][row] = sums[row];
        total = _mm256_or_pd(total, _mm256_cmp_pd(sums[row], sums[row], _CMP_UNORD_Q));
      }
    }
  }
  if (anyBit(total)) return false;
  for (unsigned i = 0; i < product.resultRegisters; ++i) {
    for (size_t row = 0; row < kSide; ++row) store(lanesOf(i) + row * kQuad, results[i][row]);
  }
  return true;
}

}  // namespace

BlockProduct::BlockProduct(const std::array<Fragment, 4>& fragments,
                           const std::array<Type, 4>& types, unsigned stepCount, bool saturate)
    : steps(stepCount), saturates(saturate), resultRegisters(fragments[0].registers()) {
  const bool exchanged = fragments[0].isTransposed();
  const std::array matrices = {&d, exchanged ? &across : &down, exchanged ? &down : &across, &c};
  unsigned first = 0;
  for (size_t i = 0; i < matrices.size(); ++i) {
    const Fragment& fragment = fragments[i];
    Matrix& matrix = *matrices[i];
    matrix.type = types[i];
    for (unsigned index = fragment.distinctRegisters(); index-- > 0;) {
      const auto [line, along] = fragment.originOf(index);
      const unsigned part = along / (kQuad * fragment.run());
      matrix.operands.at(line / kSide).at(part) = first + index;
      matrix.groups = std::max(matrix.groups, line / kSide + 1);
      if (&matrix == &down) chunks = std::max(chunks, part + 1);
    }
    first += fragment.registers();
  }
}

bool BlockProduct::multiply(Operands operands) const {
  if (!isAvailable()) return false;
  switch (down.type) {
    case Type::F16:
      return multiplyWith<Reals<Type::F16>>(*this, operands);
    case Type::BF16:
      return multiplyWith<Reals<Type::BF16>>(*this, operands);
    case Type::TF32:
      return multiplyWith<Reals<Type::TF32>>(*this, operands);
    case Type::S8:
    case Type::U8:
      return multiplyWith<Integers>(*this, operands);
    case Type::F64:
      return multiplyInDoubles(*this, operands);
    default:
      return false;
  }
}

}  // namespace ocelot::semantics
