#include "ocelot/semantics/approximations.h"
#include "ocelot/semantics/floats.h"
#include "ocelot/semantics/lanes.h"

namespace ocelot::semantics {
namespace {

using ir::Opcode;

struct ScalarMath {
  using F = float;
  using I = uint32_t;
  using Mask = bool;

  static F constant(float value) { return value; }
  static I integer(uint32_t value) { return value; }
  template <typename T>
  static T add(T a, T b) {
    return a + b;
  }
  template <typename T>
  static T sub(T a, T b) {
    return a - b;
  }
  static F mul(F a, F b) { return a * b; }
  static F div(F a, F b) { return a / b; }
  static F fma(F a, F b, F c) { return std::fma(a, b, c); }
  static F sqrt(F a) { return std::sqrt(a); }
  static F abs(F a) { return std::fabs(a); }
  static F roundEven(F a) { return std::rint(a); }
  static F toFloat(I a) { return static_cast<F>(static_cast<int32_t>(a)); }
  static F fromBits(I a) { return std::bit_cast<F>(a); }
  static I toBits(F a) { return std::bit_cast<I>(a); }
  static I bitAnd(I a, I b) { return a & b; }
  static I bitXor(I a, I b) { return a ^ b; }
  static I shiftLeft(I a, unsigned count) { return a << count; }
  static I shiftRight(I a, unsigned count) { return static_cast<int32_t>(a) >> count; }
  static Mask less(F a, F b) { return a < b; }
  static Mask isNan(F a) { return std::isnan(a); }
  static F select(Mask mask, F a, F b) { return mask ? a : b; }
};

using Scalar = Approximations<ScalarMath>;

template <auto kFunction, bool kFlush, typename... Sources>
float single(Sources... sources) {
  ScalarMath math;
  return (Scalar(math, kFlush).*kFunction)(sources...);
}

template <auto kFunction, typename... Sources>
Operation singleOperation(bool flush) {
  return flush ? hotOperationOf<single<kFunction, true, Sources...>>()
               : hotOperationOf<single<kFunction, false, Sources...>>();
}

Found findSingle(const ir::Instruction& instruction) {
  const bool flush = instruction.has("ftz");
  switch (instruction.opcode()) {
    case Opcode::Div:
      return instruction.has("full") ? singleOperation<&Scalar::divFull, float, float>(flush)
                                     : singleOperation<&Scalar::div, float, float>(flush);
    case Opcode::Rcp:
      return singleOperation<&Scalar::rcp, float>(flush);
    case Opcode::Sqrt:
      return singleOperation<&Scalar::sqrt, float>(flush);
    case Opcode::Rsqrt:
      return singleOperation<&Scalar::rsqrt, float>(flush);
    case Opcode::Sin:
      return singleOperation<&Scalar::sin, float>(flush);
    case Opcode::Cos:
      return singleOperation<&Scalar::cos, float>(flush);
    case Opcode::Lg2:
      return singleOperation<&Scalar::lg2, float>(flush);
    case Opcode::Ex2:
      return singleOperation<&Scalar::ex2, float>(flush);
    case Opcode::Tanh:
      return hotOperationOf<single<&Scalar::tanh, false, float>>();
    default:
      return std::nullopt;
  }
}

template <auto kFunction, typename T>
T throughSingle(T x, FloatModifiers modifiers) {
  const float result = single<kFunction, false>(toFloat(flushed(x, modifiers.flush)));
  return roundTo<T>(result, Rounding::Nearest, modifiers.flush);
}

template <auto kFunction>
Found halfOperation(const ir::Instruction& instruction) {
  const uint64_t detail = packDetail(floatModifiersOf(instruction));
  switch (instruction.type()) {
    case ir::Type::F16:
      return operationOf<throughSingle<kFunction, Half>>(detail);
    case ir::Type::F16x2:
      return operationOf<kPacked<throughSingle<kFunction, Half>>>(detail);
    case ir::Type::BF16:
      return operationOf<throughSingle<kFunction, BFloat16>>(detail);
    case ir::Type::BF16x2:
      return operationOf<kPacked<throughSingle<kFunction, BFloat16>>>(detail);
    default:
      return std::nullopt;
  }
}

double reciprocalRoot(double x) { return withGpuNan(1 / std::sqrt(x), x); }

/// The `.approx.ftz` functions of f64 read and write the upper word alone.
template <auto kFunction>
double onUpperWord(double x) {
  constexpr uint64_t kUpperWord = 0xffff'ffff'0000'0000;
  const double result = kFunction(flushed(fromBits<double>(toBits(x) & kUpperWord)));
  return fromBits<double>(toBits(canonical(flushed(result))) & kUpperWord);
}

Found findDouble(const ir::Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::Rcp:
      return hotOperationOf<onUpperWord<Reciprocal::nearest<double>>>();
    case Opcode::Rsqrt:
      return instruction.has("ftz") ? hotOperationOf<onUpperWord<reciprocalRoot>>()
                                    : hotOperationOf<reciprocalRoot>();
    default:
      return std::nullopt;
  }
}

}  // namespace

Found findApproximate(const ir::Instruction& instruction) {
  if (instruction.type() == ir::Type::F32) {
    return findSingle(instruction);
  }
  if (instruction.type() == ir::Type::F64) {
    return findDouble(instruction);
  }
  return instruction.opcode() == Opcode::Ex2 ? halfOperation<&Scalar::ex2>(instruction)
                                             : halfOperation<&Scalar::tanh>(instruction);
}

}  // namespace ocelot::semantics
