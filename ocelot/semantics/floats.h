#pragma once

#include "ocelot/semantics/modifiers.h"
#include "ocelot/semantics/numerics.h"

// Floating-point arithmetic that several families share, with a GPU's NaNs.

namespace ocelot::semantics {

/// The first NaN among the operands, or else what an invalid operation gives in f64.
template <typename... Rest>
double firstNan(double first, Rest... rest) {
  auto later = fromBits<double>(0xfff8'0000'0000'0000);
  if constexpr (sizeof...(rest) != 0) {
    later = firstNan(rest...);
  }
  return isNan(first) ? first : later;
}

/// Replaces a NaN `result` by the GPU's. `sources` are in the order in which f64 prefers them.
template <typename T, typename... Sources>
T withGpuNan(T result, [[maybe_unused]] Sources... sources) {
  if constexpr (std::is_same_v<T, double>) {
    return isNan(result) ? quieted(firstNan(sources...)) : result;
  } else {
    return canonical(result);
  }
}

// Each rounded operation is computed in three ways: `nearest` is the host's own in f32 and f64;
// `wide` takes narrower operands and gives a double that rounds to their format as the exact
// result would; `directed` is f64 in any rounding.

struct Sum {
  template <typename T>
  static T nearest(T a, T b) {
    return withGpuNan(a + b, b, a);
  }
  static double wide(double a, double b, Rounding rounding) { return sumToOdd(a, b, rounding); }
  static double directed(double a, double b, Rounding rounding) {
    return withGpuNan(roundedSum(a, b, rounding), b, a);
  }
};

struct Difference {
  template <typename T>
  static T nearest(T a, T b) {
    return withGpuNan(a - b, b, a);
  }
  static double wide(double a, double b, Rounding rounding) { return sumToOdd(a, -b, rounding); }
  static double directed(double a, double b, Rounding rounding) {
    return withGpuNan(roundedSum(a, -b, rounding), b, a);
  }
};

struct Product {
  template <typename T>
  static T nearest(T a, T b) {
    return withGpuNan(a * b, b, a);
  }
  static double wide(double a, double b, Rounding /*rounding*/) { return a * b; }
  static double directed(double a, double b, Rounding rounding) {
    return withGpuNan(roundedProduct(a, b, rounding), b, a);
  }
};

struct FusedSum {
  template <typename T>
  static T nearest(T a, T b, T c) {
    return withGpuNan(std::fma(a, b, c), b, c, a);
  }
  static double wide(double a, double b, double c, Rounding rounding) {
    return sumToOdd(a * b, c, rounding);
  }
  static double directed(double a, double b, double c, Rounding rounding) {
    return withGpuNan(roundedFma(a, b, c, rounding), b, c, a);
  }
};

struct Quotient {
  template <typename T>
  static T nearest(T a, T b) {
    return withGpuNan(a / b, a, b);
  }
  static double wide(double a, double b, Rounding /*rounding*/) { return a / b; }
  static double directed(double a, double b, Rounding rounding) {
    return withGpuNan(roundedQuotient(a, b, rounding), a, b);
  }
};

struct Reciprocal {
  template <typename T>
  static T nearest(T a) {
    return Quotient::nearest<T>(1, a);
  }
  static double wide(double a, Rounding /*rounding*/) { return 1 / a; }
  static double directed(double a, Rounding rounding) { return Quotient::directed(1, a, rounding); }
};

struct Root {
  template <typename T>
  static T nearest(T a) {
    return withGpuNan(std::sqrt(a), a);
  }
  static double wide(double a, Rounding /*rounding*/) { return std::sqrt(a); }
  static double directed(double a, Rounding rounding) {
    return withGpuNan(roundedRoot(a, rounding), a);
  }
};

/// An operation on operands of type `T`, `Rest...`, with any modifiers.
template <typename Op, typename T, typename... Rest>
struct Rounded {
  static T apply(T first, Rest... rest, FloatModifiers modifiers) {
    if constexpr (std::is_same_v<T, double>) {
      return Op::directed(first, rest..., modifiers.rounding);
    } else {
      const bool flush = modifiers.flush;
      const double wide = Op::wide(toDouble(flushed(first, flush)),
                                   toDouble(flushed(rest, flush))..., modifiers.rounding);
      return clamped(roundTo<T>(wide, modifiers.rounding, flush), modifiers);
    }
  }
};

template <typename T>
T absoluteFloat(T a, FloatModifiers modifiers) {
  const auto result = fromBits<T>(magnitudeOf(flushed(a, modifiers.flush)));
  return withGpuNan(result, a);
}

template <typename T>
T negateFloat(T a, FloatModifiers modifiers) {
  return withGpuNan(fromBits<T>(toBits(flushed(a, modifiers.flush)) ^ Format<T>::kSign), a);
}

/// `min` or `max`, for which -0 is below +0 and a NaN loses to a number.
template <typename T, bool kMax>
T extreme(T a, T b) {
  using Rank = std::make_signed_t<typename Format<T>::Bits>;
  const auto rank = [](T value) {
    return static_cast<Rank>(signOf(value) != 0 ? ~magnitudeOf(value) : toBits(value));
  };
  const auto better = (rank(a) > rank(b)) == kMax ? toBits(a) : toBits(b);
  const auto unlessB = isNan(b) ? toBits(a) : better;
  return withGpuNan(fromBits<T>(isNan(a) ? toBits(b) : unlessB), b);
}

template <typename T, bool kMax>
T modifiedExtreme(T a, T b, FloatModifiers modifiers) {
  using Bits = typename Format<T>::Bits;
  const Bits ignored = modifiers.xorSign ? Format<T>::kSign : 0;
  const auto operand = [&](T value) {
    return fromBits<T>(toBits(flushed(value, modifiers.flush)) & ~ignored);
  };
  const T result = extreme<T, kMax>(operand(a), operand(b));
  if (isNan(result) || (modifiers.keepNan && (isNan(a) || isNan(b)))) {
    return canonicalNan<T>();
  }
  return fromBits<T>(toBits(result) | ((toBits(a) ^ toBits(b)) & ignored));
}

}  // namespace ocelot::semantics
