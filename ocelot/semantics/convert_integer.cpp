#include "ocelot/semantics/integers.h"
#include "ocelot/semantics/modifiers.h"

// `cvt` to an integer.

namespace ocelot::semantics {
namespace {

template <typename To, typename From>
To wrapTo(From value) {
  return static_cast<To>(value);
}

/// Truncates and clamps. A NaN gives the top bit if either type has 64 bits, and otherwise zero.
template <typename To, typename From>
To truncateTo(From value) {
  using Limits = std::numeric_limits<To>;
  constexpr auto kLeast = static_cast<From>(Limits::min());
  constexpr From kBeyond = 2 * static_cast<From>(uint64_t{1} << (Limits::digits - 1));
  constexpr bool kWide = sizeof(To) == 8 || sizeof(From) == 8;
  constexpr auto kOfNan = static_cast<To>(kWide ? uint64_t{1} << (kWidth<To> - 1) : 0);
  const From raised = value > kLeast ? value : kLeast;
  const auto inRange = static_cast<To>(raised < kBeyond ? raised : 0);
  const To number = value >= kBeyond ? Limits::max() : inRange;
  return isNan(value) ? kOfNan : number;
}

/// The host's type for a float, rounded to an integral value.
template <typename From>
[[gnu::noinline]] auto integralOf(From value, FloatModifiers modifiers) {
  if constexpr (std::is_same_v<From, double>) {
    return roundToIntegral(value, modifiers.rounding);
  } else {
    return roundToIntegral(toFloat(flushed(value, modifiers.flush)), modifiers.rounding);
  }
}

template <typename To, typename From>
To roundToInteger(From value, FloatModifiers modifiers) {
  return truncateTo<To>(integralOf(value, modifiers));
}

template <typename From>
int32_t nearestInteger(From value) {
  return truncateTo<int32_t>(std::rint(value));
}

/// `.sat` is implied, and `.ftz` matters only when rounding up or down.
template <typename To, typename From>
Operation fromFloat(FloatModifiers modifiers) {
  if constexpr (std::is_floating_point_v<From>) {
    if (modifiers.rounding == Rounding::Zero) {
      return hotOperationOf<truncateTo<To, From>>();
    }
    if (modifiers.rounding == Rounding::Nearest && std::is_same_v<To, int32_t>) {
      return hotOperationOf<nearestInteger<From>>();
    }
  }
  return operationOf<roundToInteger<To, From>>(packDetail(modifiers));
}

/// The elements that `cvt.pack` makes.
struct Field {
  static constexpr bool kIsDetail = true;

  uint8_t bits;
  bool isSigned;

  uint32_t operator()(int32_t value) const {
    const int32_t ones = (1 << bits) - 1;
    const int32_t least = isSigned ? -(1 << (bits - 1)) : 0;
    return std::clamp(value, least, least + ones) & ones;
  }
};

uint32_t packTwo(int32_t a, int32_t b, Field field) { return field(a) << field.bits | field(b); }

uint32_t packAndShift(int32_t a, int32_t b, uint32_t c, Field field) {
  return c << (2 * field.bits) | packTwo(a, b, field);
}

Operation findPack(ir::Type type) {
  const Field field{static_cast<uint8_t>(ir::bitsOf(type)), ir::isSigned(type)};
  return field.bits == 16 ? operationOf<packTwo>(packDetail(field))
                          : operationOf<packAndShift>(packDetail(field));
}

}  // namespace

Found findConvertToInteger(const ir::Instruction& instruction) {
  if (instruction.has("pack")) {
    return findPack(instruction.type());
  }
  const FloatModifiers modifiers = floatModifiersOf(instruction);
  const ir::Type source = instruction.type(1);
  return withInteger<8>(instruction.type(), [&]<typename To>(To) {
    if (ir::isFloat(source)) {
      return withFloat(source, [&]<typename From>(From) { return fromFloat<To, From>(modifiers); });
    }
    return withInteger<8>(source, [&]<typename From>(From) {
      return modifiers.saturate ? operationOf<saturateTo<To, From>>()
                                : hotOperationOf<wrapTo<To, From>>();
    });
  });
}

}  // namespace ocelot::semantics
