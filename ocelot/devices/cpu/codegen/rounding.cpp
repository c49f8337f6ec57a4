#include "ocelot/devices/cpu/codegen/rounding.h"

#include <cmath>
#include <limits>

namespace ocelot::cpu {
namespace {

using ir::Opcode;
namespace intrinsic = llvm::Intrinsic;

bool isSingle(Value* value) { return value->getType()->getScalarType()->isFloatTy(); }

Value* isNonzero(Builder& b, Value* value) { return b.CreateFCmpONE(value, numberLike(value, 0)); }

/// So small that the error of a product of this size may underflow.
Value* isTiny(Builder& b, Value* value) {
  return b.CreateFCmpOLT(magnitude(b, value),
                         numberLike(value, isSingle(value) ? 0x1p-76 : 0x1p-914));
}

class Directed {
 public:
  Directed(Builder& b, Rounding rounding) : b_(b), rounding_(rounding) {}

  Rounded sum(Value* x, Value* y) const {
    Value* nearest = flipped(b_.CreateFAdd(flipped(x), flipped(y)));
    return finish(nearest, errorOfSum(b_, x, y, nearest), nullptr);
  }

  Rounded product(Value* x, Value* y) const {
    Value* nearest = b_.CreateFMul(x, y);
    return finish(
        nearest, fusedMultiplyAdd(b_, x, y, b_.CreateFNeg(nearest)),
        b_.CreateAnd(isTiny(b_, nearest), b_.CreateAnd(isNonzero(b_, x), isNonzero(b_, y))));
  }

  Rounded quotient(Value* x, Value* y) const {
    Value* nearest = b_.CreateFDiv(x, y);
    Value* remainder = fusedMultiplyAdd(b_, b_.CreateFNeg(nearest), y, x);
    Value* sign = b_.CreateBinaryIntrinsic(intrinsic::copysign, numberLike(y, 1), y);
    return finish(nearest, b_.CreateFMul(remainder, sign),
                  b_.CreateAnd(b_.CreateOr(isTiny(b_, x), isTiny(b_, nearest)), isNonzero(b_, x)));
  }

  Rounded root(Value* x) const {
    Value* nearest = b_.CreateUnaryIntrinsic(intrinsic::sqrt, x);
    return finish(nearest, fusedMultiplyAdd(b_, b_.CreateFNeg(nearest), nearest, x),
                  b_.CreateAnd(isTiny(b_, x), isNonzero(b_, x)));
  }

  /// In f32, whose products are exact in f64 and far from its limits.
  Rounded fusedSum(Value* x, Value* y, Value* z) const {
    const auto wide = [&](Value* value) { return castReal(b_, value, b_.getDoubleTy()); };
    Value* nearest = flipped(fusedMultiplyAdd(b_, flipped(x), y, flipped(z)));
    Value* product = b_.CreateFMul(wide(x), wide(y));
    Value* sum = b_.CreateFAdd(product, wide(z));
    Value* error =
        b_.CreateFAdd(b_.CreateFSub(sum, wide(nearest)), errorOfSum(b_, product, wide(z), sum));
    return {redirect(b_, rounding_, nearest, error)};
  }

 private:
  /// Negating before and after changes nothing but the sign of an exact zero, which is negative
  /// when rounding down.
  Value* flipped(Value* value) const {
    return rounding_ == Rounding::Down ? b_.CreateFNeg(value) : value;
  }

  Rounded finish(Value* nearest, Value* error, Value* mayUnderflow) const {
    Value* infinity = numberLike(error, std::numeric_limits<double>::infinity());
    Value* isUnbounded = b_.CreateFCmpUGE(magnitude(b_, error), infinity);
    return {redirect(b_, rounding_, nearest, error),
            mayUnderflow ? b_.CreateOr(isUnbounded, mayUnderflow) : isUnbounded};
  }

  Builder& b_;
  Rounding rounding_;
};

}  // namespace

Value* numberLike(Value* like, double value) {
  return llvm::ConstantFP::get(like->getType(), value);
}

Value* magnitude(Builder& b, Value* value) {
  return b.CreateUnaryIntrinsic(intrinsic::fabs, value);
}

Value* fusedMultiplyAdd(Builder& b, Value* x, Value* y, Value* z) {
  return b.CreateIntrinsic(intrinsic::fma, {x->getType()}, {x, y, z});
}

Value* castReal(Builder& b, Value* value, llvm::Type* element) {
  return b.CreateFPCast(value, b.typeLike(value, element));
}

Value* flushBeforeRounding(Builder& b, Value* value, double leastNormal, int precision) {
  Value* limit = numberLike(value, leastNormal * (1 - std::ldexp(1, -precision - 1)));
  Value* zero = b.CreateBinaryIntrinsic(intrinsic::copysign, numberLike(value, 0), value);
  return b.CreateSelect(b.CreateFCmpOLT(magnitude(b, value), limit), zero, value);
}

Value* errorOfSum(Builder& b, Value* x, Value* y, Value* sum) {
  Value* partOfY = b.CreateFSub(sum, x);
  return b.CreateFAdd(b.CreateFSub(x, b.CreateFSub(sum, partOfY)), b.CreateFSub(y, partOfY));
}

Value* sumToOdd(Builder& b, Value* x, Value* y) {
  Value* sum = b.CreateFAdd(x, y);
  Value* error = errorOfSum(b, x, y, sum);
  Value* bits = b.asBits(sum);
  Value* isInexact =
      b.CreateZExt(b.CreateFCmpOGT(magnitude(b, error), numberLike(error, 0)), bits->getType());
  Value* overshot =
      b.CreateLShr(b.CreateXor(bits, b.asBits(error)), sum->getType()->getScalarSizeInBits() - 1);
  return b.CreateBitCast(b.CreateOr(b.CreateSub(bits, b.CreateAnd(overshot, isInexact)), isInexact),
                         sum->getType());
}

Value* redirect(Builder& b, Rounding rounding, Value* nearest, Value* error) {
  Value* bits = b.asBits(nearest);
  Value* isBelow = b.CreateFCmpOGT(error, numberLike(error, 0));
  Value* isAbove = b.CreateFCmpOLT(error, numberLike(error, 0));
  Value* isNegative = b.CreateIsNeg(bits);
  Value* upward =
      b.CreateSelect(isNegative, b.constantLike(bits, ~uint64_t{0}), b.constantLike(bits, 1));
  Value* zero = b.constantLike(bits, 0);
  Value* step = zero;
  if (rounding == Rounding::Up) step = b.CreateSelect(isBelow, upward, zero);
  if (rounding == Rounding::Down) step = b.CreateSelect(isAbove, b.CreateNeg(upward), zero);
  if (rounding == Rounding::Zero) {
    step = b.CreateSExt(b.CreateSelect(isNegative, isBelow, isAbove), bits->getType());
  }
  return b.CreateBitCast(b.CreateAdd(bits, step), nearest->getType());
}

Rounded directedArithmetic(Builder& b, Opcode opcode, Rounding rounding, const Values& in) {
  const Directed directed(b, rounding);
  switch (opcode) {
    case Opcode::Add:
      return directed.sum(in[0], in[1]);
    case Opcode::Sub:
      return directed.sum(in[0], b.CreateFNeg(in[1]));
    case Opcode::Mul:
      return directed.product(in[0], in[1]);
    case Opcode::Div:
      return directed.quotient(in[0], in[1]);
    case Opcode::Rcp:
      return directed.quotient(numberLike(in[0], 1), in[0]);
    case Opcode::Sqrt:
      return directed.root(in[0]);
    default:
      return isSingle(in[0]) ? directed.fusedSum(in[0], in[1], in[2]) : Rounded{};
  }
}

}  // namespace ocelot::cpu
