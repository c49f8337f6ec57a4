#include "ocelot/semantics/integers.h"
#include "ocelot/semantics/modifiers.h"

namespace ocelot::semantics {
namespace {

using ir::Opcode;

template <typename T>
T negate(T a) {
  return wrappingSub<T>(0, a);
}

template <typename T>
T absolute(T a) {
  return std::cmp_less(a, 0) ? negate(a) : a;
}

template <typename T>
T sumOfDifference(T a, T b, T c) {
  return wrappingAdd(c, wrappingSub(greater(a, b), lesser(a, b)));
}

/// Up to 32 bits it is exact in doubles, which unlike integers a host divides in vectors.
template <typename T>
T quotient(T a, T b) {
  if constexpr (sizeof(T) < sizeof(double)) {
    return static_cast<T>(static_cast<double>(a) / static_cast<double>(b));
  } else {
    return a / b;
  }
}

/// Dividing by zero gives all ones, in the quotient and the remainder.
template <typename T>
T divide(T a, T b) {
  const T negates = std::cmp_equal(b, -1) ? -1 : 0;
  const T byZero = b == 0 ? -1 : 0;
  const T result = quotient<T>(a, (b & ~negates) | ((negates | byZero) & 1));
  return wrappingSub<T>(result ^ negates, negates) | byZero;
}

template <typename T>
T remainder(T a, T b) {
  const T byZero = b == 0 ? -1 : 0;
  return wrappingSub(a, multiplyLow(divide(a, b), b)) | byZero;
}

/// For what has vector instructions up to 32 bits only.
template <typename T, auto kFunction>
Operation hotIfNarrow() {
  if constexpr (kWidth<T> <= 32) {
    return hotOperationOf<kFunction>();
  } else {
    return operationOf<kFunction>();
  }
}

int32_t saturatingAdd(int32_t a, int32_t b) { return saturateTo<int32_t>(int64_t{a} + b); }
int32_t saturatingSub(int32_t a, int32_t b) { return saturateTo<int32_t>(int64_t{a} - b); }

/// Bits `kShift` and up of the product of the operands' low 24 bits.
template <typename T, unsigned kShift>
T multiply24(T a, T b) {
  const auto low24 = [](T value) -> T { return static_cast<T>(toWord(value) << 8) >> 8; };
  return static_cast<T>(multiplyWide(low24(a), low24(b)) >> kShift);
}

template <typename T, auto kMultiply, typename Sum = decltype(kMultiply(T{}, T{}))>
Sum multiplyAdd(T a, T b, Sum c) {
  return wrappingAdd(kMultiply(a, b), c);
}

template <auto kMultiply>
int32_t saturatingMultiplyAdd(int32_t a, int32_t b, int32_t c) {
  return saturatingAdd(kMultiply(a, b), c);
}

template <typename T, auto kChoose>
T chooseRectified(T a, T b) {
  return greater<T>(kChoose(a, b), 0);
}

struct DotProduct {
  static constexpr bool kIsDetail = true;

  bool signedA;
  bool signedB;
  /// Where in b the bytes start.
  uint8_t shiftB;
};

/// `dp4a` and `dp2a`: the `kCount` elements of a, each times a byte of b.
template <unsigned kCount>
uint32_t dotProduct(uint32_t a, uint32_t b, uint32_t c, DotProduct form) {
  const auto element = [](uint32_t word, unsigned bits, bool isSigned) {
    const uint32_t sign = isSigned ? 1U << (bits - 1) : 0;
    return ((word & ((1U << bits) - 1)) ^ sign) - sign;
  };
  constexpr unsigned kBits = 32 / kCount;
  for (unsigned i = 0; i < kCount; ++i) {
    c += element(a >> (i * kBits), kBits, form.signedA) *
         element(b >> (form.shiftB + i * 8), 8, form.signedB);
  }
  return c;
}

Found findDotProduct(const ir::Instruction& instruction) {
  const uint64_t form =
      packDetail(DotProduct{ir::isSigned(instruction.type(0)), ir::isSigned(instruction.type(1)),
                            instruction.has("hi") ? uint8_t{16} : uint8_t{0}});
  return instruction.opcode() == Opcode::Dp4a ? hotOperationOf<dotProduct<4>>(form)
                                              : operationOf<dotProduct<2>>(form);
}

/// The forms with `.sat` or `.relu`, which are all `.s32`.
Found findClamping(const ir::Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::Add:
      return operationOf<saturatingAdd>();
    case Opcode::Sub:
      return operationOf<saturatingSub>();
    case Opcode::Mad:
      return operationOf<saturatingMultiplyAdd<multiplyHigh<int32_t>>>();
    case Opcode::Mad24:
      return operationOf<saturatingMultiplyAdd<multiply24<int32_t, 16>>>();
    case Opcode::Min:
      return operationOf<chooseRectified<int32_t, lesser<int32_t>>>();
    case Opcode::Max:
      return operationOf<chooseRectified<int32_t, greater<int32_t>>>();
    default:
      return std::nullopt;
  }
}

template <typename T>
Found findPacked(const ir::Instruction& instruction) {
  const bool relu = instruction.has("relu");
  switch (instruction.opcode()) {
    case Opcode::Add:
      return operationOf<kPacked<wrappingAdd<T>>>();
    case Opcode::Min:
      return relu ? operationOf<kPacked<chooseRectified<T, lesser<T>>>>()
                  : operationOf<kPacked<lesser<T>>>();
    case Opcode::Max:
      return relu ? operationOf<kPacked<chooseRectified<T, greater<T>>>>()
                  : operationOf<kPacked<greater<T>>>();
    default:
      return std::nullopt;
  }
}

template <typename T, auto kMultiply>
Operation productOrSum(bool adds) {
  return adds ? hotOperationOf<multiplyAdd<T, kMultiply>>() : hotOperationOf<kMultiply>();
}

template <typename T>
Found findMultiply(const ir::Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  const bool adds = opcode == Opcode::Mad || opcode == Opcode::Mad24;
  const bool high = instruction.has("hi");
  if (opcode == Opcode::Mul24 || opcode == Opcode::Mad24) {
    if constexpr (kWidth<T> == 32) {
      return high ? productOrSum<T, multiply24<T, 16>>(adds)
                  : productOrSum<T, multiply24<T, 0>>(adds);
    }
    return std::nullopt;
  }
  if (instruction.has("wide")) {
    if constexpr (kWidth<T> < 64) {
      return productOrSum<T, multiplyWide<T>>(adds);
    }
    return std::nullopt;
  }
  return high ? productOrSum<T, multiplyHigh<T>>(adds) : productOrSum<T, multiplyLow<T>>(adds);
}

template <typename T>
Found findScalar(const ir::Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::Add:
      return hotOperationOf<wrappingAdd<T>>();
    case Opcode::Sub:
      return hotOperationOf<wrappingSub<T>>();
    case Opcode::Mul:
    case Opcode::Mad:
    case Opcode::Mul24:
    case Opcode::Mad24:
      return findMultiply<T>(instruction);
    case Opcode::Sad:
      return operationOf<sumOfDifference<T>>();
    case Opcode::Div:
      return hotIfNarrow<T, divide<T>>();
    case Opcode::Rem:
      return hotIfNarrow<T, remainder<T>>();
    case Opcode::Abs:
      return hotOperationOf<absolute<T>>();
    case Opcode::Neg:
      return hotOperationOf<negate<T>>();
    case Opcode::Min:
      return hotOperationOf<lesser<T>>();
    case Opcode::Max:
      return hotOperationOf<greater<T>>();
    default:
      return std::nullopt;
  }
}

}  // namespace

Found findInteger(const ir::Instruction& instruction) {
  if (instruction.opcode() == Opcode::Dp4a || instruction.opcode() == Opcode::Dp2a) {
    return findDotProduct(instruction);
  }
  const ir::Type type = instruction.type();
  if (type == ir::Type::U16x2) {
    return findPacked<uint16_t>(instruction);
  }
  if (type == ir::Type::S16x2) {
    return findPacked<int16_t>(instruction);
  }
  if (instruction.has("sat") || instruction.has("relu")) {
    return type == ir::Type::S32 ? findClamping(instruction) : std::nullopt;
  }
  return withInteger(type, [&]<typename T>(T) { return findScalar<T>(instruction); });
}

}  // namespace ocelot::semantics
