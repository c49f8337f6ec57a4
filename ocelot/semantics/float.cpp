#include "ocelot/semantics/floats.h"
#include "ocelot/semantics/lanes.h"

namespace ocelot::semantics {
namespace {

using ir::Opcode;

/// `.rn.ftz` in the host's own arithmetic, since `--use_fast_math` puts it everywhere.
template <typename Op, typename... Rest>
float nearestFlushed(float first, Rest... rest) {
  const float result = Op::nearest(flushed(first), flushed(rest)...);
  // Gradual underflow may round up to the least normal number where a GPU, which rounds with an
  // unbounded exponent, stays below it. Twice the result does not underflow there.
  float twice = 2 * result;
  if constexpr (std::is_same_v<Op, Product> || std::is_same_v<Op, Quotient>) {
    twice = Op::nearest(2 * flushed(first), flushed(rest)...);
  } else if constexpr (std::is_same_v<Op, FusedSum>) {
    const auto [b, c] = std::pair(flushed(rest)...);
    twice = std::fma(2 * flushed(first), b, 2 * c);
  }
  const bool tiny = std::fabs(twice) < 2 * std::numeric_limits<float>::min();
  return fromBits<float>(tiny ? signOf(result) : toBits(result));
}

template <typename Op, typename T, typename... Rest>
Operation findRounded(FloatModifiers modifiers) {
  if (modifiers == kPlain) {
    return hotOperationOf<Op::template nearest<T>>();
  }
  constexpr auto kGeneral = Rounded<Op, T, Rest...>::apply;
  if constexpr (std::is_same_v<T, float>) {
    // CUDA's expf and roundf round down and toward zero.
    return modifiers == kFlush ? hotOperationOf<nearestFlushed<Op, Rest...>>()
                               : tunedOperationOf<kGeneral, FloatModifiers{Rounding::Down},
                                                  FloatModifiers{Rounding::Zero}>(modifiers);
  } else {
    return operationOf<kGeneral>(packDetail(modifiers));
  }
}

template <typename T, bool kMax>
Operation findExtreme(FloatModifiers modifiers) {
  return modifiers == kPlain ? hotOperationOf<extreme<T, kMax>>()
                             : tunedOperationOf<modifiedExtreme<T, kMax>, kFlush>(modifiers);
}

template <typename T>
T copySign(T sign, T magnitude) {
  return fromBits<T>(signOf(sign) | magnitudeOf(magnitude));
}

/// The kinds of value for which a `testp` is true.
struct Kinds {
  static constexpr bool kIsDetail = true;

  bool normal = false;
  bool subnormal = false;
  bool infinite = false;
  bool nan = false;
};

/// Zero counts as normal.
template <typename T>
bool isOfKind(T a, Kinds kinds) {
  const auto magnitude = magnitudeOf(a);
  if (magnitude >= Format<T>::kGreatest) {
    return isNan(a) ? kinds.nan : kinds.infinite;
  }
  return magnitude != 0 && magnitude < Format<T>::kMinNormal ? kinds.subnormal : kinds.normal;
}

Kinds kindsOf(const ir::Instruction& instruction) {
  const bool number = instruction.has("number");
  const bool finite = number || instruction.has("finite");
  return {.normal = finite || instruction.has("normal"),
          .subnormal = finite || instruction.has("subnormal"),
          .infinite = number || instruction.has("infinite"),
          .nan = instruction.has("notanumber")};
}

template <typename T>
Found findInFormat(const ir::Instruction& instruction) {
  const FloatModifiers modifiers = floatModifiersOf(instruction);
  switch (instruction.opcode()) {
    case Opcode::Add:
      return findRounded<Sum, T, T>(modifiers);
    case Opcode::Sub:
      return findRounded<Difference, T, T>(modifiers);
    case Opcode::Mul:
      return findRounded<Product, T, T>(modifiers);
    case Opcode::Fma:
    case Opcode::Mad:
      return findRounded<FusedSum, T, T, T>(modifiers);
    case Opcode::Div:
      return findRounded<Quotient, T, T>(modifiers);
    case Opcode::Rcp:
      return findRounded<Reciprocal, T>(modifiers);
    case Opcode::Sqrt:
      return findRounded<Root, T>(modifiers);
    case Opcode::Abs:
      return tunedOperationOf<absoluteFloat<T>, kPlain, kFlush>(modifiers);
    case Opcode::Neg:
      return tunedOperationOf<negateFloat<T>, kPlain, kFlush>(modifiers);
    case Opcode::Min:
      return findExtreme<T, false>(modifiers);
    case Opcode::Max:
      return findExtreme<T, true>(modifiers);
    case Opcode::Copysign:
      return hotOperationOf<copySign<T>>();
    case Opcode::Testp:
      return operationOf<isOfKind<T>>(packDetail(kindsOf(instruction)));
    default:
      return std::nullopt;
  }
}

}  // namespace

Found findFloat(const ir::Instruction& instruction) {
  return instruction.type() == ir::Type::F32 ? findInFormat<float>(instruction)
                                             : findInFormat<double>(instruction);
}

}  // namespace ocelot::semantics
