// Arithmetic in single and double precision. Single-precision NaNs are left raw: see nan_policy.h.

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/PatternMatch.h>

#include <limits>

#include "ocelot/devices/cpu/codegen/families.h"
#include "ocelot/devices/cpu/codegen/rounding.h"
#include "ocelot/semantics/approximations.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;
namespace intrinsic = llvm::Intrinsic;

constexpr float kSmallestNormal = std::numeric_limits<float>::min();

/// Marks the result of `.ftz` arithmetic, which the next such instruction need not flush again.
constexpr const char* kFlushedMark = "ocelot.flushed";

/// What `semantics::Approximations` needs, as LLVM instructions.
struct EmittedMath {
  using F = Value*;
  using I = Value*;
  using Mask = Value*;

  F constant(float value) const { return numberLike(like, value); }
  I integer(uint32_t value) const {
    return llvm::ConstantInt::get(b.typeLike(like, b.getInt32Ty()), value);
  }
  Value* add(Value* x, Value* y) const {
    return isReal(x) ? b.CreateFAdd(x, y) : b.CreateAdd(x, y);
  }
  Value* sub(Value* x, Value* y) const {
    return isReal(x) ? b.CreateFSub(x, y) : b.CreateSub(x, y);
  }
  F mul(F x, F y) const { return b.CreateFMul(x, y); }
  F div(F x, F y) const { return b.CreateFDiv(x, y); }
  F fma(F x, F y, F z) const { return fusedMultiplyAdd(b, x, y, z); }
  F sqrt(F x) const { return b.CreateUnaryIntrinsic(intrinsic::sqrt, x); }
  F abs(F x) const { return magnitude(b, x); }
  F roundEven(F x) const { return b.CreateUnaryIntrinsic(intrinsic::roundeven, x); }
  F toFloat(I x) const { return b.CreateSIToFP(x, like->getType()); }
  F fromBits(I x) const { return b.CreateBitCast(x, like->getType()); }
  I toBits(F x) const { return b.asBits(x); }
  I bitAnd(I x, I y) const { return b.CreateAnd(x, y); }
  I bitXor(I x, I y) const { return b.CreateXor(x, y); }
  I shiftLeft(I x, unsigned count) const { return b.CreateShl(x, count); }
  I shiftRight(I x, unsigned count) const { return b.CreateAShr(x, count); }
  F select(Mask mask, F x, F y) const { return b.CreateSelect(mask, x, y); }
  Mask less(F x, F y) const { return b.CreateFCmpOLT(x, y); }
  Mask isNan(F x) const { return b.CreateFCmpUNO(x, x); }

  static bool isReal(Value* value) { return value->getType()->isFPOrFPVectorTy(); }

  Builder& b;
  Value* like;
};

Value* approximateSingle(Step& step) {
  Value* x = step.source(1);
  if (step.opcode() != Opcode::Div)
    return approximateFunction(step.b, step.opcode(), x, step.has("ftz"));
  EmittedMath math{step.b, x};
  const semantics::Approximations<EmittedMath> functions(math, step.has("ftz"));
  return step.has("full") ? functions.divFull(x, step.source(2)) : functions.div(x, step.source(2));
}

/// `rcp` and `rsqrt`. With `.ftz` they read and write the upper word alone.
Value* approximateDouble(Step& step) {
  using Format = semantics::Format<double>;
  Builder& b = step.b;
  const auto upperWord = [&](Value* value) {
    Value* bits = b.asBits(value);
    Value* isTiny =
        b.CreateFCmpOLT(magnitude(b, value), numberLike(value, std::numeric_limits<double>::min()));
    Value* kept = b.CreateSelect(isTiny, b.constantLike(bits, Format::kSign),
                                 b.constantLike(bits, ~0ULL << 32));
    return b.CreateBitCast(b.CreateAnd(bits, kept), value->getType());
  };
  const bool flushes = step.has("ftz");
  Value* x = flushes ? upperWord(step.source(1)) : step.source(1);
  if (step.opcode() == Opcode::Rsqrt) x = b.CreateUnaryIntrinsic(intrinsic::sqrt, x);
  Value* result = b.CreateFDiv(numberLike(x, 1), x);
  if (!flushes) return result;
  Value* nan = b.convert(b.constantLike(b.asBits(x), Format::kMagnitude), b.getDoubleTy());
  return upperWord(b.CreateSelect(b.CreateFCmpUNO(result, result), nan, result));
}

Value* testKind(Step& step) {
  llvm::FPClassTest kinds = llvm::fcNone;
  const bool number = step.has("number");
  const bool finite = number || step.has("finite");
  if (finite || step.has("normal")) kinds |= llvm::fcNormal | llvm::fcZero;
  if (finite || step.has("subnormal")) kinds |= llvm::fcSubnormal;
  if (number || step.has("infinite")) kinds |= llvm::fcInf;
  if (step.has("notanumber")) kinds |= llvm::fcNan;
  return step.b.createIsFPClass(step.source(1), kinds);
}

/// A NaN loses to a number, and -0 is below +0.
Value* extremum(Builder& b, bool isMinimum, Value* x, Value* y) {
  if (llvm::isa<llvm::Constant>(x)) std::swap(x, y);
  Value* picked = b.CreateSelect(isMinimum ? b.CreateFCmpOLT(x, y) : b.CreateFCmpOGT(x, y), x, y);
  const llvm::APFloat* bound = nullptr;
  // A constant can win every tie, but for the zero that must lose to the other.
  if (llvm::PatternMatch::match(y, llvm::PatternMatch::m_APFloat(bound)) && !bound->isNaN() &&
      !(isMinimum ? bound->isPosZero() : bound->isNegZero())) {
    return picked;
  }
  Value* xBits = b.asBits(x);
  Value* yBits = b.asBits(y);
  Value* tie = b.CreateBitCast(isMinimum ? b.CreateOr(xBits, yBits) : b.CreateAnd(xBits, yBits),
                               x->getType());
  picked = b.CreateSelect(b.CreateFCmpOEQ(x, y), tie, picked);
  return b.CreateSelect(b.CreateFCmpUNO(y, y), x, picked);
}

/// `expf` rounds a multiply-add down, to a result near its constant addend. There the error of the
/// nearest result is cheap to compute, and its sign says whether to step down.
Rounded roundedDownNearAddend(Builder& b, const Values& in) {
  Value* addend = in[2];
  Value* nearest = fusedMultiplyAdd(b, in[0], in[1], addend);
  Value* error = b.asBits(fusedMultiplyAdd(b, in[0], in[1], b.CreateFSub(addend, nearest)));
  Value* stepped = b.CreateAdd(b.asBits(nearest), b.CreateAShr(error, 31));
  Value* isFar = b.CreateOr(b.CreateFCmpULE(nearest, b.CreateFMul(addend, numberLike(addend, 0.5))),
                            b.CreateFCmpUGE(nearest, b.CreateFAdd(addend, addend)));
  return {b.CreateBitCast(stepped, nearest->getType()), isFar};
}

/// Whether the addend is one whose last place is a whole number.
bool addsLargeConstant(Step& step) {
  const auto bits = step.operandCount() == 4 ? step.lanes(3).shape.constant : std::nullopt;
  return bits && step.type() == ir::Type::F32 &&
         std::bit_cast<float>(static_cast<uint32_t>(*bits)) >= 0x1p23F;
}

/// A product with -1 negates a number, and only quiets a NaN. LLVM would flip the sign of both.
Value* hiddenMinusOne(Builder& b, Value* like) {
  auto* type = llvm::FunctionType::get(b.getDoubleTy(), {b.getDoubleTy()}, false);
  llvm::CallInst* hidden = b.CreateCall(llvm::InlineAsm::get(type, "", "=x,0", false),
                                        {llvm::ConstantFP::get(b.getDoubleTy(), -1)});
  hidden->setDoesNotAccessMemory();
  hidden->setDoesNotThrow();
  hidden->addFnAttr(llvm::Attribute::WillReturn);
  return like->getType()->isVectorTy() ? b.splat(hidden) : hidden;
}

Value* roundedToNearest(Step& step, const Values& in) {
  Builder& b = step.b;
  const bool isSingle = step.type() == ir::Type::F32;
  // In double precision a NaN keeps its sign, but is quieted.
  const auto signed64 = [&](Value* changed) {
    if (isSingle) return changed;
    Value* quiet = b.CreateBitCast(b.CreateOr(b.asBits(in[0]), 1ULL << 51), changed->getType());
    return b.CreateSelect(b.CreateFCmpUNO(in[0], in[0]), quiet, changed);
  };
  switch (step.opcode()) {
    case Opcode::Add:
      return b.CreateFAdd(in[0], in[1]);
    case Opcode::Sub:
      return b.CreateFSub(in[0], in[1]);
    case Opcode::Mul:
      return b.CreateFMul(in[0], in[1]);
    case Opcode::Div:
      return b.CreateFDiv(in[0], in[1]);
    case Opcode::Mad:
    case Opcode::Fma:
      return fusedMultiplyAdd(b, in[0], in[1], in[2]);
    case Opcode::Rcp:
      return b.CreateFDiv(numberLike(in[0], 1), in[0]);
    case Opcode::Sqrt:
      return b.CreateUnaryIntrinsic(intrinsic::sqrt, in[0]);
    case Opcode::Abs:
      return signed64(magnitude(b, in[0]));
    case Opcode::Neg:
      return isSingle ? b.CreateFNeg(in[0]) : b.CreateFMul(in[0], hiddenMinusOne(b, in[0]));
    default:
      break;
  }
  Value* picked = extremum(b, step.opcode() == Opcode::Min, in[0], in[1]);
  if (!step.has("NaN")) return picked;
  return b.CreateSelect(b.CreateFCmpUNO(in[0], in[1]), llvm::ConstantFP::getNaN(picked->getType()),
                        picked);
}

/// LLVM drops an operation with 0 or 1 that it takes to change nothing, and its flushing with it.
bool isFlushedByHardware(const Step& step) {
  constexpr std::array kOpcodes = {Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::Div,
                                   Opcode::Mad, Opcode::Fma, Opcode::Rcp, Opcode::Sqrt};
  const auto isNeutral = [&](const ir::Operand& operand) {
    const auto bits = step.e.plan.divergence.rules().source(operand).constant;
    const float size = bits ? std::abs(std::bit_cast<float>(static_cast<uint32_t>(*bits))) : 2;
    return size < kSmallestNormal || size == 1;
  };
  return step.e.plan.flushesInHardware && llvm::is_contained(kOpcodes, step.opcode()) &&
         semantics::floatModifiersOf(step.instruction).rounding == Rounding::Nearest &&
         llvm::none_of(llvm::drop_begin(step.instruction.operands), isNeutral);
}

/// The rare results that the CPU's arithmetic does not settle, or null if there are none.
Value* needsHost(Step& step, const Values& in, Value* result) {
  Builder& b = step.b;
  const Opcode opcode = step.opcode();
  const bool isExtremum = opcode == Opcode::Min || opcode == Opcode::Max;
  if (step.type() == ir::Type::F64) {
    return isExtremum ? b.CreateFCmpUNO(in[0], in[1]) : nullptr;
  }
  // The smallest normal number may have been rounded up from a value that a GPU flushes.
  const bool canUnderflow = opcode == Opcode::Mul || opcode == Opcode::Mad ||
                            opcode == Opcode::Fma || opcode == Opcode::Div || opcode == Opcode::Rcp;
  if (!canUnderflow || !step.has("ftz") || isFlushedByHardware(step)) return nullptr;
  return b.CreateFCmpOEQ(magnitude(b, result), numberLike(result, kSmallestNormal));
}

bool isArithmetic(Opcode opcode) {
  constexpr std::array kOpcodes = {Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::Div,
                                   Opcode::Mad, Opcode::Fma, Opcode::Rcp, Opcode::Sqrt,
                                   Opcode::Abs, Opcode::Neg, Opcode::Min, Opcode::Max};
  return llvm::is_contained(kOpcodes, opcode);
}

Rounded rounded(Step& step, Rounding rounding, const Values& in) {
  if (rounding == Rounding::Nearest) return {roundedToNearest(step, in)};
  if (rounding == Rounding::Down && addsLargeConstant(step))
    return roundedDownNearAddend(step.b, in);
  Builder& b = step.b;
  Rounded result = directedArithmetic(b, step.opcode(), rounding, in);
  if (!step.e.plan.flushesInHardware) return result;
  // The processor would flush the rounding errors of small operands.
  for (Value* operand : in) {
    Value* isSmall =
        b.CreateAnd(b.CreateFCmpOLT(magnitude(b, operand), numberLike(operand, 0x1p-50)),
                    b.CreateFCmpUNE(operand, numberLike(operand, 0)));
    result.isDoubtful = result.isDoubtful ? b.CreateOr(result.isDoubtful, isSmall) : isSmall;
  }
  return result;
}

bool translateArithmetic(Step& step) {
  Builder& b = step.b;
  const FloatModifiers modifiers = semantics::floatModifiersOf(step.instruction);
  const bool multipliesAndAdds = step.opcode() == Opcode::Fma || step.opcode() == Opcode::Mad;
  if (modifiers.xorSign || (step.operandCount() > 3 && !multipliesAndAdds)) return false;

  const bool flushes =
      modifiers.flush && step.type() == ir::Type::F32 && !isFlushedByHardware(step);
  Values in;
  for (size_t i = 1; i < step.operandCount(); ++i) {
    in.push_back(flushes ? flushSubnormals(b, step.source(i)) : step.source(i));
  }
  const Rounded exact = rounded(step, modifiers.rounding, in);
  if (!exact.result) return false;
  Value* isUsual = b.getTrue();
  for (Value* rare : {exact.isDoubtful, needsHost(step, in, exact.result)}) {
    if (rare) isUsual = b.CreateAnd(b.CreateNot(b.any(rare, step.e.mask())), isUsual);
  }
  Value* result = flushes ? flushSubnormals(b, exact.result) : exact.result;
  if (modifiers.saturate) result = clampToUnit(b, result);
  step.defineIf(isUsual, [&] { return Values{result}; });
  if (auto* maker = llvm::dyn_cast<llvm::Instruction>(step.result(0).value); maker && flushes) {
    maker->setMetadata(kFlushedMark, llvm::MDNode::get(b.getContext(), {}));
  }
  return true;
}

}  // namespace

Value* approximateFunction(Builder& b, Opcode opcode, Value* x, bool flush) {
  EmittedMath math{b, x};
  const semantics::Approximations<EmittedMath> functions(math, flush);
  switch (opcode) {
    case Opcode::Rcp:
      return functions.rcp(x);
    case Opcode::Sqrt:
      return functions.sqrt(x);
    case Opcode::Rsqrt:
      return functions.rsqrt(x);
    case Opcode::Ex2:
      return functions.ex2(x);
    case Opcode::Lg2:
      return functions.lg2(x);
    case Opcode::Sin:
      return functions.sin(x);
    case Opcode::Cos:
      return functions.cos(x);
    default:
      return functions.tanh(x);
  }
}

Value* flushSubnormals(Builder& b, Value* value) {
  const auto* maker = llvm::dyn_cast<llvm::Instruction>(value);
  if (maker && maker->hasMetadata(kFlushedMark)) return value;
  Value* bits = b.asBits(value);
  Value* isTiny = b.CreateIsNull(b.CreateAnd(bits, 0x7f800000));
  return b.CreateBitCast(b.CreateSelect(isTiny, b.CreateAnd(bits, 0x80000000), bits),
                         value->getType());
}

Value* clampToUnit(Builder& b, Value* value) {
  Value* zero = numberLike(value, 0);
  Value* one = numberLike(value, 1);
  Value* positive = b.CreateSelect(b.CreateFCmpOGT(value, zero), value, zero);
  return b.CreateSelect(b.CreateFCmpOLT(positive, one), positive, one);
}

bool translateFloat(Step& step) {
  const Opcode opcode = step.opcode();
  const bool isSingle = step.type() == ir::Type::F32;
  if (!isSingle && step.type() != ir::Type::F64) return false;
  if (opcode == Opcode::Copysign) {
    step.define(step.b.CreateBinaryIntrinsic(intrinsic::copysign, step.source(2), step.source(1)));
  } else if (opcode == Opcode::Testp) {
    step.define(testKind(step));
  } else if (step.has("approx") || step.has("full")) {
    step.define(isSingle ? approximateSingle(step) : approximateDouble(step));
  } else {
    return isArithmetic(opcode) && translateArithmetic(step);
  }
  return true;
}

}  // namespace ocelot::cpu
