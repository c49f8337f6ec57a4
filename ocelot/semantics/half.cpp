#include "ocelot/semantics/floats.h"
#include "ocelot/semantics/lanes.h"

namespace ocelot::semantics {
namespace {

using ir::Opcode;

/// The NaN that a tensor copy writes for an element out of bounds.
constexpr uint16_t kOutOfBounds = 0x7ff7;

/// `fma.oob`: a factor that is out of bounds makes the result zero.
template <typename T>
T fmaInBounds(T a, T b, T c, FloatModifiers modifiers) {
  if (magnitudeOf(a) == kOutOfBounds || magnitudeOf(b) == kOutOfBounds) {
    return T{0};
  }
  return Rounded<FusedSum, T, T, T>::apply(a, b, c, modifiers);
}

struct Variant {
  FloatModifiers modifiers;
  bool packed;

  template <auto kFunction>
  Operation of() const {
    return packed ? tunedOperationOf<kPacked<kFunction>, kPlain>(modifiers)
                  : tunedOperationOf<kFunction, kPlain>(modifiers);
  }
};

template <typename T>
Found findInHalfFormat(const ir::Instruction& instruction, Variant variant) {
  switch (instruction.opcode()) {
    case Opcode::Add:
      return variant.of<Rounded<Sum, T, T>::apply>();
    case Opcode::Sub:
      return variant.of<Rounded<Difference, T, T>::apply>();
    case Opcode::Mul:
      return variant.of<Rounded<Product, T, T>::apply>();
    case Opcode::Fma:
      return instruction.has("oob") ? variant.of<fmaInBounds<T>>()
                                    : variant.of<Rounded<FusedSum, T, T, T>::apply>();
    case Opcode::Abs:
      return variant.of<absoluteFloat<T>>();
    case Opcode::Neg:
      return variant.of<negateFloat<T>>();
    case Opcode::Min:
      return variant.of<modifiedExtreme<T, false>>();
    case Opcode::Max:
      return variant.of<modifiedExtreme<T, true>>();
    default:
      return std::nullopt;
  }
}

}  // namespace

Found findHalf(const ir::Instruction& instruction) {
  const ir::Type type = instruction.type();
  const Variant variant{floatModifiersOf(instruction), ir::bitsOf(type) == 32};
  return type == ir::Type::F16 || type == ir::Type::F16x2
             ? findInHalfFormat<Half>(instruction, variant)
             : findInHalfFormat<BFloat16>(instruction, variant);
}

}  // namespace ocelot::semantics
