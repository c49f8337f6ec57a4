#pragma once

#include "ocelot/devices/cpu/codegen/builder.h"
#include "ocelot/semantics/modifiers.h"

/// What the floating-point families share. Each function takes scalars or vectors. The host only
/// ever rounds to nearest, so the other roundings start from that result and its *error*: any
/// number with the sign of what the result lacks, and zero or NaN if it is exact.
namespace ocelot::cpu {

using semantics::FloatModifiers;
using semantics::Rounding;

Value* numberLike(Value* like, double value);
Value* magnitude(Builder& b, Value* value);
Value* fusedMultiplyAdd(Builder& b, Value* x, Value* y, Value* z);
/// Changes the precision.
Value* castReal(Builder& b, Value* value, llvm::Type* element);

/// `.ftz` for a value that has yet to be rounded to `precision` bits: zero unless that, with an
/// unbounded exponent, takes it to `leastNormal` at least.
Value* flushBeforeRounding(Builder& b, Value* value, double leastNormal, int precision);

/// What rounding `x + y` to `sum` has lost.
Value* errorOfSum(Builder& b, Value* x, Value* y, Value* sum);
/// `x + y` with the last bit set if it is inexact, so that it can be rounded again.
Value* sumToOdd(Builder& b, Value* x, Value* y);
/// `nearest`, which may be given as its bits, or the neighbour that `rounding` asks for.
Value* redirect(Builder& b, Rounding rounding, Value* nearest, Value* error);

struct Rounded {
  Value* result = nullptr;
  /// Where the result is not to be trusted, if anywhere.
  Value* isDoubtful = nullptr;
};

/// Arithmetic in f32 or f64 that does not round to nearest. No result for `fma` in f64.
Rounded directedArithmetic(Builder& b, ir::Opcode opcode, Rounding rounding, const Values& in);

}  // namespace ocelot::cpu
