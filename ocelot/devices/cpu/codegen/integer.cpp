// Integer arithmetic.

#include "ocelot/devices/cpu/codegen/families.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;
using llvm::Intrinsic::ID;
namespace intrinsic = llvm::Intrinsic;

Value* doubled(Builder& b, Value* value, bool isSigned) {
  return b.convert(value, b.getIntNTy(2 * value->getType()->getScalarSizeInBits()), isSigned);
}

/// The upper halves of 64-bit products, from the four 32-bit ones that vectors have. LLVM would
/// take a vector of 128-bit products apart lane by lane.
Value* multiplyHighInParts(Builder& b, Value* x, Value* y, bool isSigned) {
  const auto low = [&](Value* value) { return b.CreateAnd(value, 0xffffffff); };
  const auto high = [&](Value* value) { return b.CreateLShr(value, 32); };
  Value* first = b.CreateAdd(b.CreateMul(high(x), low(y)), high(b.CreateMul(low(x), low(y))));
  Value* second = b.CreateAdd(b.CreateMul(low(x), high(y)), low(first));
  Value* product =
      b.CreateAdd(b.CreateAdd(b.CreateMul(high(x), high(y)), high(first)), high(second));
  if (!isSigned) return product;
  return b.CreateSub(product, b.CreateAdd(b.CreateAnd(b.CreateAShr(x, 63), y),
                                          b.CreateAnd(b.CreateAShr(y, 63), x)));
}

/// The product of `mul`, `mad` and `madc`.
Value* multiply(Step& step) {
  Builder& b = step.b;
  const bool isSigned = ir::isSigned(step.type());
  Value* x = step.source(1);
  Value* y = step.source(2);
  if (!step.has("wide") && !step.has("hi")) return b.CreateMul(x, y);
  if (ir::bitsOf(step.type()) == 64 && x->getType()->isVectorTy())
    return multiplyHighInParts(b, x, y, isSigned);
  Value* product = b.CreateMul(doubled(b, x, isSigned), doubled(b, y, isSigned));
  if (step.has("wide")) return product;
  return b.CreateTrunc(b.CreateLShr(product, ir::bitsOf(step.type())), x->getType());
}

/// The product of `mul24` and `mad24`.
Value* multiply24(Step& step) {
  Builder& b = step.b;
  const auto low24 = [&](size_t index) {
    Value* top = b.CreateShl(step.source(index), 8);
    return ir::isSigned(step.type()) ? b.CreateAShr(top, 8) : b.CreateLShr(top, 8);
  };
  if (!step.has("hi")) return b.CreateMul(low24(1), low24(2));
  const bool isSigned = ir::isSigned(step.type());
  Value* product = b.CreateMul(doubled(b, low24(1), isSigned), doubled(b, low24(2), isSigned));
  return b.convert(b.CreateLShr(product, 16), b.getInt32Ty());
}

/// There is no vector division of integers, but that of doubles is exact for 32 bits. `divisor`
/// may be a scalar, and is at least 2 in size so that the quotient is a signed integer.
Value* divideAsDoubles(Builder& b, Value* x, Value* divisor, bool isSigned) {
  const auto real = [&](Value* value) {
    llvm::Type* type = b.typeLike(value, b.getDoubleTy());
    return isSigned ? b.CreateSIToFP(value, type) : b.CreateUIToFP(value, type);
  };
  if (divisor->getType()->isVectorTy())
    return b.CreateFPToSI(b.CreateFDiv(real(x), real(divisor)), x->getType());
  // Too large by more than both roundings lose, and by too little to reach the next quotient.
  Value* reciprocal =
      b.CreateFDiv(llvm::ConstantFP::get(b.getDoubleTy(), 1 + 0x1p-40), real(divisor));
  return b.CreateFPToSI(b.CreateFMul(real(x), b.splat(reciprocal)), x->getType());
}

/// Division by zero gives all ones, and the most negative number over -1 wraps.
Value* divide(Step& step) {
  Builder& b = step.b;
  const bool isSigned = ir::isSigned(step.type());
  Value* x = step.source(1);
  Value* y = step.scalarOrSource(2);
  const bool isVector = x->getType()->isVectorTy();
  const auto likeX = [&](Value* value) { return isVector ? b.splat(value) : value; };
  const auto dividesBy = [&](uint64_t value) {
    return b.CreateICmpEQ(y, b.constantLike(y, value));
  };
  constexpr uint64_t kOnes = ~uint64_t{0};
  Value* byUnit = isSigned ? b.CreateOr(dividesBy(1), dividesBy(kOnes)) : dividesBy(1);
  Value* divisor = b.CreateSelect(b.CreateOr(dividesBy(0), byUnit), b.constantLike(y, 2), y);

  Value* quotient = nullptr;
  if (isVector && !llvm::isa<llvm::Constant>(y)) {
    quotient = divideAsDoubles(b, x, divisor, isSigned);
  } else {
    quotient = isSigned ? b.CreateSDiv(x, likeX(divisor)) : b.CreateUDiv(x, likeX(divisor));
  }
  Value* byOne = isSigned ? b.CreateSelect(dividesBy(kOnes), b.CreateNeg(x), x) : x;
  Value* result = step.opcode() == Opcode::Rem
                      ? b.CreateSelect(byUnit, b.constantLike(x, 0),
                                       b.CreateSub(x, b.CreateMul(quotient, likeX(divisor))))
                      : b.CreateSelect(byUnit, byOne, quotient);
  return b.CreateOr(result, likeX(b.CreateSExt(dividesBy(0), y->getType())));
}

/// The forms that read or write the carry flag. As on the hardware, a subtraction adds the
/// complement, so its flag is set when there is no borrow.
void translateCarry(Step& step) {
  Builder& b = step.b;
  const Opcode opcode = step.opcode();
  const bool multiplies = opcode == Opcode::Mad || opcode == Opcode::Madc;
  const bool subtracts = opcode == Opcode::Sub || opcode == Opcode::Subc;
  const bool readsFlag = opcode == Opcode::Addc || opcode == Opcode::Subc || opcode == Opcode::Madc;
  const size_t last = multiplies ? 3 : 2;

  Value* x = multiplies ? multiply(step) : step.source(1);
  Value* y = subtracts ? b.CreateNot(step.source(last)) : step.source(last);
  Value* carry = readsFlag ? b.CreateZExt(step.source(last + 1), x->getType())
                           : b.constantLike(x, subtracts ? 1 : 0);
  Value* partial = b.CreateAdd(x, y);
  Value* total = b.CreateAdd(partial, carry);
  step.define(total);
  if (step.has("cc")) {
    step.define(b.CreateOr(b.CreateICmpULT(partial, x), b.CreateICmpULT(total, partial)));
  }
}

Value* arithmetic(Step& step) {
  Builder& b = step.b;
  const bool isSigned = ir::isSigned(step.type());
  const auto binary = [&](ID whenSigned, ID whenUnsigned) {
    return b.CreateBinaryIntrinsic(isSigned ? whenSigned : whenUnsigned, step.source(1),
                                   step.source(2));
  };
  // `.sat` and `.relu` are for `.s32` alone.
  const auto add = [&](Value* x, Value* y) {
    return step.has("sat") ? b.CreateBinaryIntrinsic(intrinsic::sadd_sat, x, y) : b.CreateAdd(x, y);
  };
  const auto rectified = [&](Value* x) {
    return step.has("relu") ? b.CreateBinaryIntrinsic(intrinsic::smax, x, b.constantLike(x, 0)) : x;
  };
  switch (step.opcode()) {
    case Opcode::Add:
      return add(step.source(1), step.source(2));
    case Opcode::Sub:
      if (step.has("sat"))
        return b.CreateBinaryIntrinsic(intrinsic::ssub_sat, step.source(1), step.source(2));
      return b.CreateSub(step.source(1), step.source(2));
    case Opcode::Mul:
      return multiply(step);
    case Opcode::Mad:
      return add(multiply(step), step.source(3));
    case Opcode::Mul24:
      return multiply24(step);
    case Opcode::Mad24:
      return add(multiply24(step), step.source(3));
    case Opcode::Div:
    case Opcode::Rem:
      if (ir::bitsOf(step.type()) == 64 && !step.shape.isAffine()) return nullptr;
      return divide(step);
    case Opcode::Neg:
      return b.CreateNeg(step.source(1));
    case Opcode::Abs:
      return b.CreateBinaryIntrinsic(intrinsic::abs, step.source(1), b.getFalse());
    case Opcode::Min:
      return rectified(binary(intrinsic::smin, intrinsic::umin));
    case Opcode::Max:
      return rectified(binary(intrinsic::smax, intrinsic::umax));
    case Opcode::Sad: {
      Value* larger = binary(intrinsic::smax, intrinsic::umax);
      Value* smaller = binary(intrinsic::smin, intrinsic::umin);
      return b.CreateAdd(b.CreateSub(larger, smaller), step.source(3));
    }
    default:
      return nullptr;
  }
}

}  // namespace

Value* clampToWidth(Builder& b, Value* value, bool isSigned, unsigned bits, bool toSigned) {
  const unsigned width = value->getType()->getScalarSizeInBits();
  const unsigned digits = bits - (toSigned ? 1 : 0);
  if (isSigned && (!toSigned || bits < width)) {
    value = b.CreateBinaryIntrinsic(intrinsic::smax, value,
                                    b.constantLike(value, toSigned ? ~uint64_t{0} << digits : 0));
  }
  if (digits >= width - (isSigned ? 1 : 0)) return value;
  return b.CreateBinaryIntrinsic(isSigned ? intrinsic::smin : intrinsic::umin, value,
                                 b.constantLike(value, (uint64_t{1} << digits) - 1));
}

bool translateInteger(Step& step) {
  if (!isScalarInteger(step.type()) || !step.instruction.mnemonic->isPure()) return false;
  if (step.instruction.operands.back().implicit) {
    translateCarry(step);
    return true;
  }
  Value* result = arithmetic(step);
  if (result) step.define(result);
  return result != nullptr;
}

}  // namespace ocelot::cpu
