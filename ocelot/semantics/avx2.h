#pragma once

#include <immintrin.h>

#include <array>
#include <cstdint>

#include "hydrazine/simd.h"

/// Marks a function that may only run if `avx2::isAvailable()`.
#define OCELOT_AVX2 [[gnu::target("avx2,fma,f16c")]]

/// Eight lanes side by side, for the operations that a compiler does not vectorise by itself. Each
/// has a general form too, which hosts without AVX2 use.
namespace ocelot::semantics::avx2 {

constexpr unsigned kWidth = 8;

/// Comparing two of these gives all ones in each lane where the comparison holds.
using Ints = int32_t __attribute__((vector_size(32)));
using Words = uint32_t __attribute__((vector_size(32)));
using Floats = float __attribute__((vector_size(32)));
using Shorts = int16_t __attribute__((vector_size(32)));
using Doubles = double __attribute__((vector_size(32)));

/// Every processor with AVX2 also has F16C.
inline bool isAvailable() { return hydrazine::usesAvx2(); }

/// The same bits as another type of vector.
template <typename To, typename From>
OCELOT_AVX2 inline To as(From vector) {
  return reinterpret_cast<To>(vector);
}

template <typename Vector>
OCELOT_AVX2 inline Vector load(const void* first) {
  return as<Vector>(_mm256_loadu_si256(static_cast<const __m256i*>(first)));
}

template <typename Vector>
OCELOT_AVX2 inline void store(void* first, Vector vector) {
  _mm256_storeu_si256(static_cast<__m256i*>(first), as<__m256i>(vector));
}

/// Sixteen bytes from each place.
OCELOT_AVX2 inline Ints loadHalves(const void* low, const void* high) {
  return as<Ints>(
      _mm256_loadu2_m128i(static_cast<const __m128i*>(high), static_cast<const __m128i*>(low)));
}

OCELOT_AVX2 inline Ints splat(int32_t value) { return as<Ints>(_mm256_set1_epi32(value)); }
OCELOT_AVX2 inline Floats splat(float value) { return _mm256_set1_ps(value); }

template <typename Vector>
OCELOT_AVX2 inline Vector least(Vector a, Vector b) {
  return a < b ? a : b;
}

template <typename Vector>
OCELOT_AVX2 inline Vector greatest(Vector a, Vector b) {
  return a > b ? a : b;
}

template <typename Vector>
OCELOT_AVX2 inline bool anyBit(Vector vector) {
  return _mm256_testz_si256(as<__m256i>(vector), as<__m256i>(vector)) == 0;
}

OCELOT_AVX2 inline Floats toFloats(Ints integers) {
  return _mm256_cvtepi32_ps(as<__m256i>(integers));
}
OCELOT_AVX2 inline Ints truncateToInts(Floats floats) {
  return as<Ints>(_mm256_cvttps_epi32(floats));
}

/// For the exponents of normal numbers.
OCELOT_AVX2 inline Floats powersOfTwo(Ints exponents) {
  return as<Floats>((exponents + 127) << 23);
}

/// The two f16 values of each word, the low one first. A signalling NaN is quieted.
OCELOT_AVX2 inline std::array<Floats, 2> widenHalves(Ints pairs) {
  const auto halves = as<Shorts>(pairs);
  const auto apart = as<__m256i>(__builtin_shufflevector(halves, halves, 0, 2, 4, 6, 8, 10, 12, 14,
                                                         1, 3, 5, 7, 9, 11, 13, 15));
  return {_mm256_cvtph_ps(_mm256_castsi256_si128(apart)),
          _mm256_cvtph_ps(_mm256_extracti128_si256(apart, 1))};
}

/// Transposes the lower halves of four vectors as a 4 by 4 matrix, and likewise the upper halves.
OCELOT_AVX2 inline std::array<Ints, 4> transposeHalves(const std::array<Ints, 4>& rows) {
  const Ints a = __builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
  const Ints b = __builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
  const Ints c = __builtin_shufflevector(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
  const Ints d = __builtin_shufflevector(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
  return {__builtin_shufflevector(a, c, 0, 1, 8, 9, 4, 5, 12, 13),
          __builtin_shufflevector(a, c, 2, 3, 10, 11, 6, 7, 14, 15),
          __builtin_shufflevector(b, d, 0, 1, 8, 9, 4, 5, 12, 13),
          __builtin_shufflevector(b, d, 2, 3, 10, 11, 6, 7, 14, 15)};
}

}  // namespace ocelot::semantics::avx2
