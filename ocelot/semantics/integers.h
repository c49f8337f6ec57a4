#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "ocelot/semantics/lanes.h"

// Integer arithmetic that several families share. It wraps, and never overflows a signed type.

namespace ocelot::semantics {

template <typename T>
constexpr unsigned kWidth = 8 * sizeof(T);

/// Twice as wide as `T`, and signed if it is.
template <typename T>
using Wider = std::conditional_t<
    std::is_unsigned_v<T>, Unsigned<2 * sizeof(T)>,
    std::conditional_t<sizeof(T) == 8, __int128, std::conditional_t<sizeof(T) == 4, int64_t, int>>>;

template <typename T>
T wrappingAdd(T a, T b) {
  return static_cast<T>(toWord(a) + toWord(b));
}

template <typename T>
T wrappingSub(T a, T b) {
  return static_cast<T>(toWord(a) - toWord(b));
}

template <typename T>
T multiplyLow(T a, T b) {
  return static_cast<T>(toWord(a) * toWord(b));
}

template <typename T>
Wider<T> multiplyWide(T a, T b) {
  return Wider<T>{a} * Wider<T>{b};
}

template <typename T>
T multiplyHigh(T a, T b) {
  return static_cast<T>(multiplyWide(a, b) >> kWidth<T>);
}

template <typename T>
T lesser(T a, T b) {
  return std::min(a, b);
}

template <typename T>
T greater(T a, T b) {
  return std::max(a, b);
}

template <typename T>
T bitAnd(T a, T b) {
  return a & b;
}

template <typename T>
T bitOr(T a, T b) {
  return a | b;
}

template <typename T>
T bitXor(T a, T b) {
  return a ^ b;
}

/// The `To` nearest to `value`.
template <typename To, typename From>
To saturateTo(From value) {
  using Limits = std::numeric_limits<To>;
  if (std::cmp_less(value, Limits::min())) {
    return Limits::min();
  }
  return std::cmp_greater(value, Limits::max()) ? Limits::max() : static_cast<To>(value);
}

}  // namespace ocelot::semantics
