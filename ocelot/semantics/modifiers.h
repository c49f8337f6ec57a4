#pragma once

#include <cstdint>
#include <type_traits>

#include "ocelot/semantics/families.h"
#include "ocelot/semantics/numerics.h"

// Reads an instruction's modifiers and types for the families.

namespace ocelot::semantics {

struct FloatModifiers {
  static constexpr bool kIsDetail = true;

  /// From `.rn` and its like, or `.rni` and its like.
  Rounding rounding = Rounding::Nearest;
  bool flush = false;     ///< `.ftz`
  bool saturate = false;  ///< `.sat`
  bool rectify = false;   ///< `.relu`
  bool finite = false;    ///< `.satfinite`
  bool integral = false;  ///< `.rni` and its like
  bool keepNan = false;   ///< `.NaN`
  bool xorSign = false;   ///< `.xorsign.abs`

  bool operator==(const FloatModifiers&) const = default;
};

constexpr FloatModifiers kPlain{};
constexpr FloatModifiers kFlush{.flush = true};

FloatModifiers floatModifiersOf(const ir::Instruction& instruction);

/// Applies `.sat`, `.relu` and `.satfinite` to a result.
template <typename T>
T clamped(T value, FloatModifiers modifiers) {
  value = modifiers.saturate ? saturated(value) : value;
  value = modifiers.rectify ? rectified(value) : value;
  return modifiers.finite ? madeFinite(value) : value;
}

/// Calls `find` with a zero of the C++ type for an integer or `.b` type, which it takes as
/// unsigned. Types narrower than `kLeastBits` are not found.
template <unsigned kLeastBits = 16, typename Find>
Found withInteger(ir::Type type, Find find) {
  const auto attempt = [&]<typename T>(T zero) -> Found {
    if constexpr (8 * sizeof(T) >= kLeastBits) {
      return find(zero);
    }
    return std::nullopt;
  };
  using enum ir::Type;
  // clang-format off
  switch (type) {
    case B8: case U8: return attempt(uint8_t{});
    case B16: case U16: return attempt(uint16_t{});
    case B32: case U32: return attempt(uint32_t{});
    case B64: case U64: return attempt(uint64_t{});
    case S8: return attempt(int8_t{});
    case S16: return attempt(int16_t{});
    case S32: return attempt(int32_t{});
    case S64: return attempt(int64_t{});
    default: return std::nullopt;
  }
  // clang-format on
}

/// As `withInteger`, for f16, bf16, f32 and f64.
template <typename Find>
Found withFloat(ir::Type type, Find find) {
  // clang-format off
  switch (type) {
    case ir::Type::F16: return find(Half{});
    case ir::Type::BF16: return find(BFloat16{});
    case ir::Type::F32: return find(float{});
    case ir::Type::F64: return find(double{});
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace ocelot::semantics
