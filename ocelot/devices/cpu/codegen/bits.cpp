// Logic, shifts and bit fields.

#include "ocelot/devices/cpu/codegen/families.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;
namespace intrinsic = llvm::Intrinsic;

Value* atMost(Builder& b, Value* value, uint64_t limit) {
  Value* bound = b.constantLike(value, limit);
  if (llvm::isa<llvm::Constant>(value))
    return b.CreateSelect(b.CreateICmpULT(value, bound), value, bound);
  return b.CreateBinaryIntrinsic(intrinsic::umin, value, bound);
}

/// PTX's shifts do not wrap their 32-bit count. A scalar count is kept one: that shift is cheaper.
Value* shift(Builder& b, llvm::Instruction::BinaryOps operation, Value* value, Value* count) {
  llvm::Type* element = value->getType()->getScalarType();
  const unsigned bits = element->getIntegerBitWidth();
  Value* clamped = b.convert(atMost(b, count, bits - 1), element);
  Value* shifted =
      b.CreateBinOp(operation, value, value->getType()->isVectorTy() ? b.splat(clamped) : clamped);
  if (operation == llvm::Instruction::AShr) return shifted;
  Value* inRange = b.CreateICmpULT(count, b.constantLike(count, bits));
  if (inRange == b.getTrue()) return shifted;
  return b.CreateSelect(inRange, shifted, b.constantLike(shifted, 0));
}

/// `length` ones.
Value* fieldMask(Builder& b, Value* like, Value* length) {
  Value* ones = llvm::Constant::getAllOnesValue(like->getType());
  return b.CreateNot(shift(b, llvm::Instruction::Shl, ones, length));
}

/// Only the 32-bit forms of `bfe` and `bfi` reduce a position or length to 8 bits.
Value* fieldOperand(Step& step, size_t index) {
  Value* value = step.scalarOrSource(index);
  return ir::bitsOf(step.type()) == 32 ? step.b.CreateAnd(value, 0xff) : value;
}

/// A count of bits under `.wrap`; `shift` does what `.clamp` asks.
Value* limitedCount(Step& step, size_t index) {
  Value* count = step.scalarOrSource(index);
  return step.has("wrap") ? step.b.CreateAnd(count, 31) : count;
}

/// The lowest `length` bits, extended as the step's type asks.
Value* extendField(Step& step, Value* field, Value* length) {
  Builder& b = step.b;
  Value* mask = fieldMask(b, field, length);
  if (!ir::isSigned(step.type())) return b.CreateAnd(field, mask);
  Value* top = b.CreateXor(mask, b.CreateLShr(mask, 1));
  return b.CreateSub(b.CreateXor(b.CreateAnd(field, mask), top), top);
}

Value* shiftRight(Step& step, Value* count) {
  const auto operation =
      ir::isSigned(step.type()) ? llvm::Instruction::AShr : llvm::Instruction::LShr;
  return shift(step.b, operation, step.source(1), count);
}

Value* findHighest(Step& step) {
  Builder& b = step.b;
  const unsigned bits = ir::bitsOf(step.type());
  Value* value = step.source(1);
  if (ir::isSigned(step.type())) value = b.CreateXor(value, b.CreateAShr(value, bits - 1));
  Value* zeros =
      b.convert(b.CreateBinaryIntrinsic(intrinsic::ctlz, value, b.getFalse()), b.getInt32Ty());
  if (!step.has("shiftamt")) return b.CreateSub(b.constantLike(zeros, bits - 1), zeros);
  return b.CreateSelect(b.CreateIsNull(value), b.constantLike(zeros, ~0U), zeros);
}

Value* insertField(Step& step) {
  Builder& b = step.b;
  Value* position = fieldOperand(step, 3);
  Value* length = fieldOperand(step, 4);
  Value* field = shift(b, llvm::Instruction::Shl, step.source(1), position);
  Value* mask = shift(b, llvm::Instruction::Shl, fieldMask(b, field, length), position);
  return b.CreateOr(b.CreateAnd(field, mask), b.CreateAnd(step.source(2), b.CreateNot(mask)));
}

Value* funnelShift(Step& step) {
  Builder& b = step.b;
  Value* low = step.source(1);
  Value* high = step.source(2);
  Value* count = step.source(3);
  const bool left = step.has("l");
  Value* wrapped = b.CreateIntrinsic(left ? intrinsic::fshl : intrinsic::fshr, {low->getType()},
                                     {high, low, count});
  if (!step.has("clamp")) return wrapped;
  return b.CreateSelect(b.CreateICmpULT(count, b.constantLike(count, 32)), wrapped,
                        left ? low : high);
}

/// The general form of `prmt`. With a selector that is known, most of this folds away.
Value* permuteBytes(Step& step) {
  Builder& b = step.b;
  Value* selector = step.source(3);
  Value* result = b.constantLike(selector, 0);
  for (uint64_t i = 0; i < 4; ++i) {
    Value* nibble = b.CreateLShr(selector, 4 * i);
    const auto either = [&](unsigned bit, Value* whenSet, Value* whenClear) {
      return b.CreateSelect(b.CreateIsNotNull(b.CreateAnd(nibble, bit)), whenSet, whenClear);
    };
    Value* above = b.CreateShl(b.CreateAnd(b.CreateNot(nibble), 3), 3);
    Value* top = b.CreateShl(either(4, step.source(2), step.source(1)), above);
    Value* byte = b.CreateLShr(either(8, b.CreateAShr(top, 7), top), 24);
    result = b.CreateOr(b.CreateShl(byte, 8 * i), result);
  }
  return result;
}

/// `lop3` as a choice by its first source between two functions of the others.
Value* lookUpLogic(Builder& b, llvm::ArrayRef<Value*> sources, uint64_t table, Value* like) {
  if (sources.empty()) return b.constantLike(like, (table & 1) != 0 ? ~uint64_t{0} : 0);
  Value* whenClear = lookUpLogic(b, sources.drop_front(), table, like);
  Value* whenSet =
      lookUpLogic(b, sources.drop_front(), table >> (1U << (sources.size() - 1)), like);
  return b.CreateXor(whenClear, b.CreateAnd(b.CreateXor(whenClear, whenSet), sources.front()));
}

Value* compute(Step& step) {
  Builder& b = step.b;
  const auto asWord = [&](Value* count) { return b.convert(count, b.getInt32Ty()); };
  switch (step.opcode()) {
    case Opcode::Shl:
      return shift(b, llvm::Instruction::Shl, step.source(1), step.scalarOrSource(2));
    case Opcode::Shr:
      return shiftRight(step, step.scalarOrSource(2));
    case Opcode::Shf:
      return funnelShift(step);
    case Opcode::Cnot:
      return b.CreateZExt(b.CreateIsNull(step.source(1)), step.source(1)->getType());
    case Opcode::Popc:
      return asWord(b.CreateUnaryIntrinsic(intrinsic::ctpop, step.source(1)));
    case Opcode::Clz:
      return asWord(b.CreateBinaryIntrinsic(intrinsic::ctlz, step.source(1), b.getFalse()));
    case Opcode::Brev:
      return b.CreateUnaryIntrinsic(intrinsic::bitreverse, step.source(1));
    case Opcode::Bfind:
      return findHighest(step);
    case Opcode::Bfe:
      return extendField(step, shiftRight(step, fieldOperand(step, 2)), fieldOperand(step, 3));
    case Opcode::Bfi:
      return insertField(step);
    case Opcode::Szext:
      return extendField(step, step.source(1), limitedCount(step, 2));
    case Opcode::Bmsk:
      return shift(b, llvm::Instruction::Shl, fieldMask(b, step.source(1), limitedCount(step, 2)),
                   limitedCount(step, 1));
    case Opcode::Prmt: {
      const bool hasMode = step.instruction.mnemonic->words.size() > 1;
      return hasMode ? nullptr : permuteBytes(step);
    }
    case Opcode::Lop3: {
      if (step.operandCount() != 5 || !step.operand(4).isImmediate()) return nullptr;
      const Values sources = {step.source(1), step.source(2), step.source(3)};
      return lookUpLogic(b, sources, step.operand(4).value, sources.front());
    }
    default:
      return nullptr;
  }
}

bool translateLogic(Step& step) {
  Builder& b = step.b;
  const bool inverts = step.opcode() == Opcode::Not;
  const auto operation = step.opcode() == Opcode::And  ? llvm::Instruction::And
                         : step.opcode() == Opcode::Or ? llvm::Instruction::Or
                                                       : llvm::Instruction::Xor;
  Value* value = inverts ? b.CreateNot(step.source(1))
                         : b.CreateBinOp(operation, step.source(1), step.source(2));
  if (step.type() != ir::Type::Pred || step.shape.isAffine()) {
    step.define(value);
    return true;
  }
  // A branch wants the mask and a selection the vector. The one that is not used costs nothing.
  Value* other = inverts ? b.allLanes() : b.maskOf(step.lanes(2));
  step.define(Lanes{step.shape, value, b.CreateBinOp(operation, b.maskOf(step.lanes(1)), other)});
  return true;
}

}  // namespace

bool translateBits(Step& step) {
  const Opcode opcode = step.opcode();
  if (opcode == Opcode::And || opcode == Opcode::Or || opcode == Opcode::Xor ||
      opcode == Opcode::Not) {
    return translateLogic(step);
  }
  Value* result = compute(step);
  if (result) step.define(result);
  return result != nullptr;
}

}  // namespace ocelot::cpu
