#include "ocelot/semantics/floats.h"
#include "ocelot/semantics/lanes.h"

// `cvt` to a floating-point type.

namespace ocelot::semantics {
namespace {

using ir::Type;

template <typename To, typename From>
To nearestTo(From value) {
  return static_cast<To>(value);
}

/// Every integer goes through one of two copies of this, by its signedness.
template <typename To, typename Long>
[[gnu::noinline]] To roundLong(Long value, FloatModifiers modifiers) {
  if constexpr (std::is_same_v<To, double>) {
    return clamped(roundedInteger(value, modifiers.rounding), modifiers);
  } else {
    return clamped(roundTo<To>(integerToOdd(value), modifiers.rounding), modifiers);
  }
}

template <typename To, typename From>
To roundInteger(From value, FloatModifiers modifiers) {
  using Long = std::conditional_t<std::is_signed_v<From>, int64_t, uint64_t>;
  return roundLong<To, Long>(value, modifiers);
}

template <typename To, typename From>
Operation fromInteger(FloatModifiers modifiers) {
  if constexpr (std::is_floating_point_v<To>) {
    if (modifiers.rounding == Rounding::Nearest && !modifiers.saturate) {
      return hotOperationOf<nearestTo<To, From>>();
    }
  }
  return operationOf<roundInteger<To, From>>(packDetail(modifiers));
}

/// A NaN that comes from f64 keeps its sign and the top of its payload.
template <typename To>
To narrowNan(double nan) {
  const uint64_t payload =
      toBits(nan) >> (Format<double>::kFractionBits - Format<To>::kFractionBits);
  const uint64_t sign = signOf(nan) != 0 ? Format<To>::kSign : 0;
  return quieted(fromBits<To>(sign | (payload & Format<To>::kMagnitude)));
}

/// Here `.ftz` applies to an f32 alone, be it the source or the result.
template <typename To, typename From>
To convert(From value, FloatModifiers modifiers) {
  const bool flushSource = modifiers.flush && std::is_same_v<From, float>;
  const bool flushResult = modifiers.flush && std::is_same_v<To, float>;
  const double wide = toDouble(flushSource ? canonical(flushed(value)) : value);
  if constexpr (std::is_same_v<To, double>) {
    return clamped(wide, modifiers);
  } else if constexpr (std::is_same_v<To, float> && !std::is_same_v<From, double>) {
    return clamped(canonical(flushed(toFloat(value), flushResult)), modifiers);
  } else {
    const To result = roundTo<To>(wide, modifiers.rounding, flushResult);
    const bool keepsNan = std::is_same_v<From, double> && isNan(wide);
    return clamped(keepsNan ? narrowNan<To>(wide) : result, modifiers);
  }
}

template <typename T>
T toIntegral(T value, FloatModifiers modifiers) {
  if constexpr (std::is_floating_point_v<T>) {
    const T result = roundToIntegral(flushed(value, modifiers.flush), modifiers.rounding);
    return clamped(withGpuNan(result, value), modifiers);
  } else {
    return clamped(roundTo<T>(roundToIntegral(toFloat(value), modifiers.rounding)), modifiers);
  }
}

template <Rounding kRounding>
constexpr FloatModifiers kToIntegral{.rounding = kRounding, .integral = true};

template <typename T>
Operation findToIntegral(FloatModifiers modifiers) {
  using enum Rounding;
  if constexpr (std::is_floating_point_v<T>) {
    return tunedOperationOf<toIntegral<T>, kToIntegral<Nearest>, kToIntegral<Zero>,
                            kToIntegral<Down>, kToIntegral<Up>>(modifiers);
  } else {
    return operationOf<toIntegral<T>>(packDetail(modifiers));
  }
}

template <typename To, typename From>
Operation betweenFloats(FloatModifiers modifiers) {
  if (modifiers.integral) {
    return findToIntegral<To>(modifiers);
  }
  if constexpr (std::is_same_v<To, Half>) {
    modifiers.flush = false;  // Against the manual, a GPU keeps the subnormals here.
  }
  if constexpr (std::is_floating_point_v<To> && std::is_floating_point_v<From>) {
    // The host's conversions treat NaNs as a GPU's do.
    return modifiers == kPlain
               ? hotOperationOf<nearestTo<To, From>>()
               : tunedOperationOf<convert<To, From>, FloatModifiers{.saturate = true}>(modifiers);
  } else {
    if constexpr (std::is_same_v<To, float> && std::is_same_v<From, BFloat16>) {
      if (!modifiers.flush) {
        return hotOperationOf<toFloat<From>>();  // A shift, which leaves a NaN as it is.
      }
    }
    return tunedOperationOf<convert<To, From>, kPlain>(modifiers);
  }
}

/// The first source becomes the upper element.
template <typename To>
Pair<To> convertTwo(float high, float low, FloatModifiers modifiers) {
  return {convert<To>(low, modifiers), convert<To>(high, modifiers)};
}

float toTf32(float value, FloatModifiers modifiers) {
  return truncatedToTf32(clamped(roundToTf32(value, modifiers.rounding), modifiers));
}

/// `.rna` is integer arithmetic on a GPU, which truncates a NaN like any other value.
float toTf32Away(float value, FloatModifiers modifiers) {
  constexpr uint32_t kUnit = ~kTf32Mask + 1;
  const auto isFinite = [](uint32_t bits) { return std::isfinite(fromBits<float>(bits)); };
  const uint32_t bits = toBits(value);
  const uint32_t rounded = (isFinite(bits) ? bits + kUnit / 2 : bits) & kTf32Mask;
  return fromBits<float>(modifiers.finite && !isFinite(rounded) ? rounded - kUnit : rounded);
}

template <typename To>
Found findToPair(Type source, uint64_t detail) {
  if (source == Type::F32) {
    return operationOf<convertTwo<To>>(detail);
  }
  if constexpr (sizeof(To) == 1) {
    if (source == Type::F16x2) {
      return operationOf<kPacked<convert<To, Half>>>(detail);
    }
  } else if (source == Type::E4M3x2) {
    return operationOf<kPacked<convert<To, E4M3>>>(detail);
  } else if (source == Type::E5M2x2) {
    return operationOf<kPacked<convert<To, E5M2>>>(detail);
  }
  return std::nullopt;
}

}  // namespace

Found findConvertToFloat(const ir::Instruction& instruction) {
  const FloatModifiers modifiers = floatModifiersOf(instruction);
  const uint64_t detail = packDetail(modifiers);
  const Type source = instruction.type(1);
  switch (instruction.type()) {
    case Type::TF32:
      return instruction.has("rna") ? operationOf<toTf32Away>(detail) : operationOf<toTf32>(detail);
    case Type::F16x2:
      return findToPair<Half>(source, detail);
    case Type::BF16x2:
      return findToPair<BFloat16>(source, detail);
    case Type::E4M3x2:
      return findToPair<E4M3>(source, detail);
    case Type::E5M2x2:
      return findToPair<E5M2>(source, detail);
    default:
      break;
  }
  return withFloat(instruction.type(), [&]<typename To>(To) {
    if (ir::isFloat(source)) {
      return withFloat(source,
                       [&]<typename From>(From) { return betweenFloats<To, From>(modifiers); });
    }
    return withInteger<8>(source,
                          [&]<typename From>(From) { return fromInteger<To, From>(modifiers); });
  });
}

}  // namespace ocelot::semantics
