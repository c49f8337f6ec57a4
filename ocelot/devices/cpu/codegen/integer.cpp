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

/// The product of `mul`, `mad` and `madc`.
Value* multiply(Step& step) {
  Builder& b = step.b;
  const bool isSigned = ir::isSigned(step.type());
  Value* x = step.source(1);
  Value* y = step.source(2);
  if (!step.has("wide") && !step.has("hi")) return b.CreateMul(x, y);
  Value* product = b.CreateMul(doubled(b, x, isSigned), doubled(b, y, isSigned));
  if (step.has("wide")) return product;
  return b.CreateTrunc(b.CreateLShr(product, ir::bitsOf(step.type())), x->getType());
}

/// The low half of the product of `mul24` and `mad24`.
Value* multiply24(Step& step) {
  Builder& b = step.b;
  const auto low24 = [&](size_t index) {
    Value* top = b.CreateShl(step.source(index), 8);
    return ir::isSigned(step.type()) ? b.CreateAShr(top, 8) : b.CreateLShr(top, 8);
  };
  return b.CreateMul(low24(1), low24(2));
}

/// Division by zero gives all ones, and the most negative number over -1 wraps.
Value* divide(Step& step) {
  Builder& b = step.b;
  const bool isSigned = ir::isSigned(step.type());
  Value* x = step.source(1);
  Value* y = step.source(2);
  Value* ones = llvm::Constant::getAllOnesValue(x->getType());
  Value* byZero = b.CreateIsNull(y);
  Value* byMinusOne =
      isSigned ? b.CreateICmpEQ(y, ones) : llvm::Constant::getNullValue(byZero->getType());
  Value* divisor = b.CreateSelect(b.CreateOr(byZero, byMinusOne), b.constantLike(y, 1), y);

  Value* quotient = nullptr;
  if (x->getType()->isVectorTy() && !llvm::isa<llvm::Constant>(y)) {
    // There is no vector division of integers, but that of doubles is exact for 32 bits.
    llvm::Type* real = b.vectorOf(b.getDoubleTy());
    quotient =
        isSigned
            ? b.CreateFPToSI(b.CreateFDiv(b.CreateSIToFP(x, real), b.CreateSIToFP(divisor, real)),
                             x->getType())
            : b.CreateFPToUI(b.CreateFDiv(b.CreateUIToFP(x, real), b.CreateUIToFP(divisor, real)),
                             x->getType());
  } else {
    quotient = isSigned ? b.CreateSDiv(x, divisor) : b.CreateUDiv(x, divisor);
  }
  Value* result = step.opcode() == Opcode::Rem
                      ? b.CreateSub(x, b.CreateMul(quotient, divisor))
                      : b.CreateSelect(byMinusOne, b.CreateNeg(x), quotient);
  return b.CreateSelect(byZero, ones, result);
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
  switch (step.opcode()) {
    case Opcode::Add:
      return b.CreateAdd(step.source(1), step.source(2));
    case Opcode::Sub:
      return b.CreateSub(step.source(1), step.source(2));
    case Opcode::Mul:
      return multiply(step);
    case Opcode::Mad:
      return b.CreateAdd(multiply(step), step.source(3));
    case Opcode::Mul24:
      return step.has("hi") ? nullptr : multiply24(step);
    case Opcode::Mad24:
      return step.has("hi") ? nullptr : b.CreateAdd(multiply24(step), step.source(3));
    case Opcode::Div:
    case Opcode::Rem:
      if (ir::bitsOf(step.type()) == 64 && !step.shape.isAffine()) return nullptr;
      return divide(step);
    case Opcode::Neg:
      return b.CreateNeg(step.source(1));
    case Opcode::Abs:
      return b.CreateBinaryIntrinsic(intrinsic::abs, step.source(1), b.getFalse());
    case Opcode::Min:
      return binary(intrinsic::smin, intrinsic::umin);
    case Opcode::Max:
      return binary(intrinsic::smax, intrinsic::umax);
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

bool isScalarInteger(ir::Type type) {
  return !ir::isFloat(type) && type != ir::Type::U16x2 && type != ir::Type::S16x2 &&
         ir::bitsOf(type) >= 8 && ir::bitsOf(type) <= 64;
}

bool translateInteger(Step& step) {
  if (!isScalarInteger(step.type()) || !step.instruction.mnemonic->isPure() || step.has("sat") ||
      step.has("relu")) {
    return false;
  }
  // LLVM would take a vector of 128-bit products apart into a great deal of code.
  if (step.has("hi") && ir::bitsOf(step.type()) == 64 && !step.shape.isAffine()) return false;
  if (step.instruction.operands.back().implicit) {
    translateCarry(step);
    return true;
  }
  Value* result = arithmetic(step);
  if (result) step.define(result);
  return result != nullptr;
}

}  // namespace ocelot::cpu
