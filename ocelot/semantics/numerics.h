#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

// Floating-point formats and rounding. Nothing here changes the host's rounding mode, which must
// be the default: to nearest, with subnormals.

namespace ocelot::semantics {

enum class Rounding : uint8_t { Nearest, Zero, Down, Up };

/// A format that the host has no type for.
template <typename Bits, unsigned kExponentBits, unsigned kFractionBits>
struct SmallFloat {
  Bits bits;
};

using Half = SmallFloat<uint16_t, 5, 10>;
using BFloat16 = SmallFloat<uint16_t, 8, 7>;
using E4M3 = SmallFloat<uint8_t, 4, 3>;
using E5M2 = SmallFloat<uint8_t, 5, 2>;

template <typename T>
struct Format;

template <typename Storage, unsigned kExponent, unsigned kFraction>
struct Format<SmallFloat<Storage, kExponent, kFraction>> {
  using Bits = Storage;
  static constexpr unsigned kExponentBits = kExponent;
  static constexpr unsigned kFractionBits = kFraction;
  static constexpr int kBias = (1 << (kExponent - 1)) - 1;
  /// e4m3 spends its top exponent on numbers, all but one NaN.
  static constexpr bool kHasInfinity = kExponent != 4;

  static constexpr Bits kSign = Bits{1} << (kExponent + kFraction);
  static constexpr Bits kMagnitude = kSign - 1;
  static constexpr Bits kMinNormal = Bits{1} << kFraction;
  static constexpr Bits kOne = static_cast<Bits>(kBias) << kFraction;
  /// The greatest magnitude that is not a NaN: infinity, where there is one.
  static constexpr Bits kGreatest = kHasInfinity ? kSign - kMinNormal : kMagnitude - 1;
  static constexpr Bits kMaxFinite = kHasInfinity ? kGreatest - 1 : kGreatest;
};

template <>
struct Format<float> : Format<SmallFloat<uint32_t, 8, 23>> {};
template <>
struct Format<double> : Format<SmallFloat<uint64_t, 11, 52>> {};

template <typename T>
constexpr typename Format<T>::Bits toBits(T value) {
  return std::bit_cast<typename Format<T>::Bits>(value);
}

/// The value whose encoding is the low bits of `bits`.
template <typename T, typename Integer>
constexpr T fromBits(Integer bits) {
  return std::bit_cast<T>(static_cast<typename Format<T>::Bits>(bits));
}

template <typename T>
constexpr typename Format<T>::Bits magnitudeOf(T value) {
  return toBits(value) & Format<T>::kMagnitude;
}

template <typename T>
constexpr typename Format<T>::Bits signOf(T value) {
  return toBits(value) & Format<T>::kSign;
}

template <typename T>
constexpr bool isNan(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(value);
  } else {
    return magnitudeOf(value) > Format<T>::kGreatest;
  }
}

/// The one NaN that a GPU's arithmetic gives in every format narrower than f64.
template <typename T>
constexpr T canonicalNan() {
  return fromBits<T>(Format<T>::kMagnitude);
}

template <typename T>
constexpr T canonical(T value) {
  return fromBits<T>(isNan(value) ? Format<T>::kMagnitude : toBits(value));
}

template <typename T>
constexpr T quieted(T nan) {
  return fromBits<T>(toBits(nan) | Format<T>::kMinNormal >> 1);
}

/// `.ftz`: a subnormal becomes the zero of its sign.
template <typename T>
constexpr T flushed(T value, bool flush = true) {
  const typename Format<T>::Bits least = flush ? Format<T>::kMinNormal : 0;
  return fromBits<T>(magnitudeOf(value) < least ? signOf(value) : toBits(value));
}

/// `.sat`: clamps to [+0, 1], and a NaN becomes +0.
template <typename T>
constexpr T saturated(T value) {
  const auto bits = toBits(value);
  return fromBits<T>(bits > Format<T>::kGreatest ? 0 : std::min(bits, Format<T>::kOne));
}

/// `.relu`: what has a sign becomes +0. A NaN must be canonical already.
template <typename T>
constexpr T rectified(T value) {
  return fromBits<T>(signOf(value) != 0 ? 0 : toBits(value));
}

/// `.satfinite`: an infinity becomes the greatest finite number.
template <typename T>
constexpr T madeFinite(T value) {
  const bool infinite = magnitudeOf(value) == Format<T>::kGreatest;
  return fromBits<T>(infinite ? signOf(value) | Format<T>::kMaxFinite : toBits(value));
}

/// Exact. A NaN keeps its sign and payload.
template <typename T>
constexpr float toFloat(T value) {
  using From = Format<T>;
  using To = Format<float>;
  constexpr unsigned kShift = To::kFractionBits - From::kFractionBits;
  if constexpr (From::kExponentBits == To::kExponentBits) {
    return fromBits<float>(uint32_t{toBits(value)} << kShift);
  } else {
    constexpr uint32_t kRebias = (To::kBias - From::kBias) << To::kFractionBits;
    constexpr auto kUnit = fromBits<float>(kRebias + To::kMinNormal) / From::kMinNormal;
    const int32_t magnitude = magnitudeOf(value);
    const uint32_t aligned = static_cast<uint32_t>(magnitude) << kShift;
    const uint32_t subnormal = toBits(static_cast<float>(magnitude) * kUnit);
    const uint32_t large =
        magnitude > From::kMaxFinite ? aligned | To::kGreatest : aligned + kRebias;
    const uint32_t sign = uint32_t{signOf(value)} << (32 - 8 * sizeof(T));
    return fromBits<float>(sign | (magnitude < From::kMinNormal ? subnormal : large));
  }
}

/// Exact. A narrower NaN keeps its sign and payload and is quieted.
template <typename T>
constexpr double toDouble(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else {
    return toFloat(value);
  }
}

/// Rounds to a format narrower than f64; a NaN becomes the canonical one. With `flush`, a result
/// is zero if it is below the least normal number after rounding with an unbounded exponent.
template <typename T>
constexpr T roundTo(double value, Rounding rounding = Rounding::Nearest, bool flush = false) {
  using From = Format<double>;
  using To = Format<T>;
  constexpr int64_t kLeastExponent = From::kBias - To::kBias + 1;
  constexpr int64_t kDropped = From::kFractionBits - To::kFractionBits;
  const auto magnitude = static_cast<int64_t>(magnitudeOf(value));
  const auto negative = static_cast<int64_t>(toBits(value) >> 63);

  // With the exponent rebiased in place, a carry out of the fraction lands where it belongs.
  const int64_t exponent = magnitude >> From::kFractionBits;
  const int64_t floor = flush ? 0 : kLeastExponent;
  const int64_t below = std::max<int64_t>(floor - std::max<int64_t>(exponent, 1), 0);
  const uint64_t rebiased =
      std::max<int64_t>(magnitude - ((kLeastExponent - 1 - below) << From::kFractionBits), 0);
  const int64_t shift = std::min<int64_t>(below, 63);
  const uint64_t shifted = rebiased >> shift;
  const uint64_t aligned = shifted | (shifted << shift != rebiased ? 1 : 0);

  constexpr uint64_t kLost = (uint64_t{1} << kDropped) - 1;
  const bool nearest = rounding == Rounding::Nearest;
  const bool away = rounding == (negative != 0 ? Rounding::Down : Rounding::Up);
  const uint64_t directed = away ? kLost : 0;
  const uint64_t increment = nearest ? kLost / 2 + (aligned >> kDropped & 1) : directed;
  auto result = static_cast<int64_t>((aligned + increment) >> kDropped);

  result = std::min<int64_t>(result, nearest || away ? To::kGreatest : To::kMaxFinite);
  result = result < (flush ? int64_t{To::kMinNormal} : 0) ? 0 : result;
  result = magnitude == int64_t{From::kGreatest} ? To::kGreatest : result;
  result |= -negative & To::kSign;
  return fromBits<T>(magnitude > int64_t{From::kGreatest} ? To::kMagnitude : result);
}

/// A tf32 is an f32 whose 13 low bits do not count.
constexpr uint32_t kTf32Mask = 0xffffe000;

constexpr float truncatedToTf32(float value) { return fromBits<float>(toBits(value) & kTf32Mask); }

constexpr float roundToTf32(float value, Rounding rounding) {
  const uint32_t bits = roundTo<SmallFloat<uint32_t, 8, 10>>(value, rounding).bits;
  return fromBits<float>(bits << std::countr_zero(kTf32Mask));
}

template <typename T>
T roundToIntegral(T value, Rounding rounding) {
  switch (rounding) {
    case Rounding::Zero:
      return std::trunc(value);
    case Rounding::Down:
      return std::floor(value);
    case Rounding::Up:
      return std::ceil(value);
    default:
      return std::rint(value);
  }
}

/// What rounding `a + b` to `sum` has lost (Knuth's two-sum).
template <typename T>
constexpr T errorOfSum(T a, T b, T sum) {
  const T partOfB = sum - a;
  return (a - (sum - partOfB)) + (b - partOfB);
}

/// `a + b`, with the last bit set if it is inexact, so that `roundTo` then rounds as if from the
/// exact sum. `rounding` decides only the sign of a zero.
inline double sumToOdd(double a, double b, Rounding rounding) {
  const uint64_t flip = rounding == Rounding::Down ? Format<double>::kSign : 0;
  const auto flipped = [flip](double value) { return fromBits<double>(toBits(value) ^ flip); };
  const double sum = flipped(flipped(a) + flipped(b));
  const double error = errorOfSum(a, b, sum);
  const uint64_t overshot = (toBits(sum) ^ toBits(error)) >> 63;
  return fromBits<double>(std::fabs(error) > 0 ? (toBits(sum) - overshot) | 1 : toBits(sum));
}

/// An integer, rounded as by `sumToOdd`.
template <typename T>
double integerToOdd(T value) {
  if constexpr (sizeof(T) < 8) {
    return value;
  } else {
    const T low = value & 0xffffffff;
    return sumToOdd(static_cast<double>(value - low), static_cast<double>(low), Rounding::Nearest);
  }
}

// Arithmetic in f64 with any rounding. Which NaN results is left to the host.
double roundedSum(double a, double b, Rounding rounding);
double roundedProduct(double a, double b, Rounding rounding);
double roundedFma(double a, double b, double c, Rounding rounding);
double roundedQuotient(double a, double b, Rounding rounding);
double roundedRoot(double a, Rounding rounding);
double roundedInteger(int64_t value, Rounding rounding);
double roundedInteger(uint64_t value, Rounding rounding);

}  // namespace ocelot::semantics
