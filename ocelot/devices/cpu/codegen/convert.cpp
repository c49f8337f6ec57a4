// cvt, but for the 8-bit floating-point formats and a few rare roundings.

#include <cmath>

#include "ocelot/devices/cpu/codegen/families.h"
#include "ocelot/devices/cpu/codegen/half.h"
#include "ocelot/devices/cpu/codegen/special_registers.h"

namespace ocelot::cpu {
namespace {

using ir::Type;
namespace intrinsic = llvm::Intrinsic;

bool isReal(Type type) { return type == Type::F32 || type == Type::F64; }

/// Each method returns null for a form that it leaves to the host.
class Conversion {
 public:
  explicit Conversion(Step& step)
      : step_(step),
        b_(step.b),
        to_(step.type()),
        from_(step.type(1)),
        toHalf_(HalfFormat::of(b_, to_)),
        fromHalf_(HalfFormat::of(b_, from_)),
        modifiers_(semantics::floatModifiersOf(step.instruction)) {}

  Value* emit() {
    if (step_.has("pack")) return packIntegers();
    if ((toHalf_ && !toHalf_->converts()) || (fromHalf_ && !fromHalf_->converts())) return nullptr;
    if (isScalarInteger(from_)) return isScalarInteger(to_) ? betweenIntegers() : fromInteger();
    if (!isReal(from_) && !(fromHalf_ && ir::bitsOf(from_) == 16)) return nullptr;
    if (isScalarInteger(to_)) return toInteger();
    if (modifiers_.integral) return toIntegral();
    if (toHalf_) return toHalves();
    if (to_ == Type::TF32) return step_.has("rna") ? toTf32Away() : nullptr;
    return isReal(to_) ? toReal() : nullptr;
  }

 private:
  bool isDirected() const { return modifiers_.rounding != Rounding::Nearest; }
  Value* saturated(Value* value) { return modifiers_.saturate ? clampToUnit(b_, value) : value; }

  /// As f32 or f64. A GPU does not flush what it converts to f16.
  Value* realSource(size_t index = 1) {
    Value* value = fromHalf_ ? fromHalf_->widen(step_.source(index)) : step_.source(index);
    const bool flushes =
        modifiers_.flush && (from_ == Type::F32 || from_ == Type::BF16) && to_ != Type::F16;
    return flushes ? flushSubnormals(b_, value) : value;
  }

  Value* integralSource() {
    // In the order of `Rounding`.
    constexpr std::array kFunctions = {intrinsic::roundeven, intrinsic::trunc, intrinsic::floor,
                                       intrinsic::ceil};
    return b_.CreateUnaryIntrinsic(kFunctions.at(static_cast<size_t>(modifiers_.rounding)),
                                   realSource());
  }

  Value* betweenIntegers() {
    Value* value = step_.source(1);
    if (modifiers_.saturate)
      value = clampToWidth(b_, value, ir::isSigned(from_), ir::bitsOf(to_), ir::isSigned(to_));
    return b_.convert(value, b_.typeOf(to_), ir::isSigned(from_));
  }

  Value* packIntegers() {
    const unsigned bits = ir::bitsOf(to_);
    const auto field = [&](size_t index) {
      return b_.CreateAnd(clampToWidth(b_, step_.source(index), true, bits, ir::isSigned(to_)),
                          (1U << bits) - 1);
    };
    Value* both = b_.CreateOr(b_.CreateShl(field(1), bits), field(2));
    return bits == 16 ? both : b_.CreateOr(b_.CreateShl(step_.source(3), uint64_t{2} * bits), both);
  }

  Value* fromInteger() {
    const auto as = [&](llvm::Type* element) {
      Value* value = step_.source(1);
      llvm::Type* type = b_.typeLike(value, element);
      return ir::isSigned(from_) ? b_.CreateSIToFP(value, type) : b_.CreateUIToFP(value, type);
    };
    const unsigned bits = ir::bitsOf(from_);
    if (toHalf_) {
      // An integer that f32 has to round is beyond the range of f16.
      return toHalf_->isBrain() && bits > 16 ? nullptr
                                             : toHalf_->narrow(as(b_.getFloatTy()), modifiers_);
    }
    if (isDirected() && bits == 64) return nullptr;
    if (isDirected() && bits == 32 && to_ == Type::F32)
      return saturated(toSingle(as(b_.getDoubleTy())));
    return saturated(as(b_.typeOf(to_)));
  }

  /// Saturates. LLVM's saturating conversion would go lane by lane.
  Value* toInteger() {
    const unsigned bits = ir::bitsOf(to_);
    const bool isSigned = ir::isSigned(to_);
    Value* real = modifiers_.rounding == Rounding::Zero ? realSource() : integralSource();
    llvm::Type* type = b_.typeLike(real, b_.getIntNTy(bits));
    const auto integer = [&](uint64_t value) { return llvm::ConstantInt::get(type, value); };

    const uint64_t top = uint64_t{1} << (bits - 1);
    const double limit = std::ldexp(1, static_cast<int>(isSigned ? bits - 1 : bits));
    Value* result =
        b_.CreateFreeze(isSigned ? b_.CreateFPToSI(real, type) : b_.CreateFPToUI(real, type));
    result = b_.CreateSelect(b_.CreateFCmpOGE(real, numberLike(real, limit)),
                             integer(isSigned ? top - 1 : ~0ULL), result);
    result = b_.CreateSelect(b_.CreateFCmpOLE(real, numberLike(real, isSigned ? -limit : 0)),
                             integer(isSigned ? top : 0), result);
    const bool nanIsZero = from_ != Type::F64 && bits < 64;
    return b_.CreateSelect(b_.CreateFCmpUNO(real, real), integer(nanIsZero ? 0 : top), result);
  }

  Value* toIntegral() {
    Value* value = saturated(integralSource());
    if (toHalf_) return toHalf_->narrow(value, {});
    return to_ == Type::F32 && !modifiers_.saturate ? b_.canonicalNan(value) : value;
  }

  /// Of a pair, the first source becomes the upper element.
  Value* toHalves() {
    if (from_ == Type::F64) return nullptr;
    FloatModifiers modifiers = modifiers_;
    modifiers.flush = false;
    Value* first = toHalf_->narrow(realSource(1), modifiers);
    if (ir::bitsOf(to_) == 16) return first;
    Value* second = toHalf_->narrow(realSource(2), modifiers);
    return b_.CreateOr(b_.CreateShl(b_.convert(first, b_.getInt32Ty()), 16),
                       b_.convert(second, b_.getInt32Ty()));
  }

  Value* toTf32Away() {
    constexpr uint32_t kUnit = ~semantics::kTf32Mask + 1;
    constexpr uint32_t kInfinity = semantics::Format<float>::kGreatest;
    Value* bits = b_.asBits(step_.source(1));
    const auto ifFinite = [&](Value* tested, uint32_t number, uint32_t otherwise) {
      return b_.CreateSelect(
          b_.CreateICmpNE(b_.CreateAnd(tested, kInfinity), b_.constantLike(bits, kInfinity)),
          b_.constantLike(bits, number), b_.constantLike(bits, otherwise));
    };
    Value* rounded =
        b_.CreateAnd(b_.CreateAdd(bits, ifFinite(bits, kUnit / 2, 0)), semantics::kTf32Mask);
    return modifiers_.finite ? b_.CreateSub(rounded, ifFinite(rounded, 0, kUnit)) : rounded;
  }

  Value* toSingle(Value* wide) {
    Value* nearest = castReal(b_, wide, b_.getFloatTy());
    if (!isDirected()) return nearest;
    return redirect(b_, modifiers_.rounding, nearest,
                    b_.CreateFSub(wide, castReal(b_, nearest, b_.getDoubleTy())));
  }

  Value* toReal() {
    Value* value = realSource();
    if (from_ == Type::F64 && to_ == Type::F32) {
      if (modifiers_.flush && isDirected()) return nullptr;
      return saturated(
          toSingle(modifiers_.flush ? flushBeforeRounding(b_, value, 0x1p-126, 24) : value));
    }
    const bool losesPayload = modifiers_.flush || (from_ == Type::F16 && to_ == Type::F32);
    if (losesPayload && !modifiers_.saturate) value = b_.canonicalNan(value);
    return saturated(castReal(b_, value, b_.typeOf(to_)));
  }

  Step& step_;
  Builder& b_;
  Type to_;
  Type from_;
  std::optional<HalfFormat> toHalf_;
  std::optional<HalfFormat> fromHalf_;
  FloatModifiers modifiers_;
};

}  // namespace

bool translateConvert(Step& step) {
  if (step.opcode() != ir::Opcode::Cvt || isHostSpecial(step.e, step.operand(1))) return false;
  Value* result = Conversion(step).emit();
  if (result) step.define(result);
  return result != nullptr;
}

}  // namespace ocelot::cpu
