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
  return b.CreateSelect(inRange, shifted, b.constantLike(shifted, 0));
}

Value* countOf(Step& step, size_t index) {
  const Lanes count = step.lanes(index);
  return count.shape.isUniform() ? count.value : step.source(index);
}

/// `length` ones.
Value* fieldMask(Builder& b, Value* like, Value* length) {
  Value* ones = llvm::Constant::getAllOnesValue(like->getType());
  return b.CreateNot(shift(b, llvm::Instruction::Shl, ones, length));
}

Value* extractField(Step& step) {
  Builder& b = step.b;
  Value* value = step.source(1);
  Value* position = b.CreateAnd(step.source(2), 0xff);
  Value* length = b.CreateAnd(step.source(3), 0xff);
  Value* mask = fieldMask(b, value, length);
  if (!ir::isSigned(step.type())) {
    return b.CreateAnd(shift(b, llvm::Instruction::LShr, value, position), mask);
  }
  Value* field = shift(b, llvm::Instruction::AShr, value, position);
  Value* top = b.CreateXor(mask, b.CreateLShr(mask, 1));
  return b.CreateSub(b.CreateXor(b.CreateAnd(field, mask), top), top);
}

Value* insertField(Step& step) {
  Builder& b = step.b;
  Value* position = b.CreateAnd(step.source(3), 0xff);
  Value* length = b.CreateAnd(step.source(4), 0xff);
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

/// The general form of `prmt`, with a selector that is known.
Value* permuteBytes(Step& step, uint64_t selector) {
  Builder& b = step.b;
  Value* result = nullptr;
  for (unsigned i = 0; i < 4; ++i, selector >>= 4) {
    Value* top = b.CreateShl(step.source((selector & 4) != 0 ? 2 : 1), 24 - 8 * (selector & 3));
    if ((selector & 8) != 0) top = b.CreateAShr(top, 7);
    Value* byte = b.CreateShl(b.CreateLShr(top, 24), 8 * i);
    result = result ? b.CreateOr(result, byte) : byte;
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
  const bool is32 = ir::bitsOf(step.type()) == 32;
  const auto asWord = [&](Value* count) { return b.convert(count, b.getInt32Ty()); };
  switch (step.opcode()) {
    case Opcode::Shl:
      return shift(b, llvm::Instruction::Shl, step.source(1), countOf(step, 2));
    case Opcode::Shr:
      return shift(b, ir::isSigned(step.type()) ? llvm::Instruction::AShr : llvm::Instruction::LShr,
                   step.source(1), countOf(step, 2));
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
    case Opcode::Bfe:
      return is32 ? extractField(step) : nullptr;
    case Opcode::Bfi:
      return is32 ? insertField(step) : nullptr;
    case Opcode::Prmt: {
      const auto selector = step.lanes(3).shape.constant;
      const bool hasMode = step.instruction.mnemonic->words.size() > 1;
      return selector && !hasMode ? permuteBytes(step, *selector) : nullptr;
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
