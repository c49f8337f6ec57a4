// Arithmetic in f16 and bf16. A pair is two neighbouring elements of a vector twice as long.

#include "ocelot/devices/cpu/codegen/half.h"

#include <limits>

#include "ocelot/devices/cpu/codegen/families.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;
using ir::Type;
using llvm::CmpInst;
using Brain = semantics::Format<semantics::BFloat16>;
using Ieee = semantics::Format<semantics::Half>;
namespace intrinsic = llvm::Intrinsic;

constexpr uint16_t kSign = Ieee::kSign;
constexpr uint16_t kMagnitude = Ieee::kMagnitude;

/// Orders the bits of numbers as signed integers, with -0 below +0.
Value* rankOf(Builder& b, Value* bits) {
  return b.CreateXor(bits, b.CreateLShr(b.CreateAShr(bits, 15), 1));
}

class HalfArithmetic {
 public:
  HalfArithmetic(Step& step, HalfFormat format)
      : step_(step),
        b_(step.b),
        format_(format),
        modifiers_(semantics::floatModifiersOf(step.instruction)) {}

  bool translate() {
    switch (step_.opcode()) {
      case Opcode::Abs:
        return define(format_.nanIf(format_.isNan(bits(1)), b_.CreateAnd(bits(1), kMagnitude)));
      case Opcode::Neg:
        return define(format_.nanIf(format_.isNan(bits(1)), b_.CreateXor(bits(1), kSign)));
      case Opcode::Min:
      case Opcode::Max:
        return define(extreme());
      default:
        break;
    }
    if (!format_.converts()) return false;
    switch (step_.opcode()) {
      case Opcode::Add:
        return define(rounded(b_.CreateFAdd(wide(1), wide(2))));
      case Opcode::Sub:
        return define(rounded(b_.CreateFSub(wide(1), wide(2))));
      case Opcode::Mul:
        return define(rounded(b_.CreateFMul(wide(1), wide(2))));
      case Opcode::Fma:
        return !step_.has("oob") && fusedSum();
      case Opcode::Ex2:
      case Opcode::Tanh:
        return define(rounded(approximateFunction(b_, step_.opcode(), wide(1), false)));
      default:
        return false;
    }
  }

 private:
  bool isPacked() const { return ir::bitsOf(step_.type()) == 32; }

  Value* bits(size_t index) {
    Value* value = step_.source(index);
    return format_.flushed(isPacked() ? splitLanes(b_, value, 16) : value, modifiers_.flush);
  }
  Value* wide(size_t index) { return format_.widen(bits(index)); }
  Value* rounded(Value* value) const { return format_.narrow(value, modifiers_); }
  Value* joined(Value* elements) const {
    return isPacked() ? joinLanes(step_, elements) : elements;
  }

  bool define(Value* elements) {
    step_.define(joined(elements));
    return true;
  }

  Value* extreme() {
    Value* first = bits(1);
    Value* second = bits(2);
    const uint16_t ignored = modifiers_.xorSign ? kSign : 0;
    Value* x = b_.CreateAnd(first, static_cast<uint16_t>(~ignored));
    Value* y = b_.CreateAnd(second, static_cast<uint16_t>(~ignored));
    Value* xIsNan = format_.isNan(x);
    Value* yIsNan = format_.isNan(y);
    Value* xIsBetter =
        b_.CreateICmp(step_.opcode() == Opcode::Min ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT,
                      rankOf(b_, x), rankOf(b_, y));
    Value* picked =
        b_.CreateSelect(b_.CreateOr(yIsNan, b_.CreateAnd(xIsBetter, b_.CreateNot(xIsNan))), x, y);
    return format_.nanIf(
        modifiers_.keepNan ? b_.CreateOr(xIsNan, yIsNan) : b_.CreateAnd(xIsNan, yIsNan),
        b_.CreateOr(picked, b_.CreateAnd(b_.CreateXor(first, second), ignored)));
  }

  /// The product is exact in f32, unless that of two bf16 values leaves its range.
  bool fusedSum() {
    Value* x = wide(1);
    Value* y = wide(2);
    Value* product = b_.CreateFMul(x, y);
    Value* result = rounded(sumToOdd(b_, product, wide(3)));
    if (!format_.isBrain()) return define(result);

    using Limits = std::numeric_limits<float>;
    Value* size = magnitude(b_, product);
    Value* zero = numberLike(x, 0);
    Value* underflows =
        b_.CreateAnd(b_.CreateFCmpOLT(size, numberLike(x, Limits::min())),
                     b_.CreateAnd(b_.CreateFCmpUNE(x, zero), b_.CreateFCmpUNE(y, zero)));
    Value* isRare = b_.CreateOr(underflows, b_.CreateFCmpOGT(size, numberLike(x, Limits::max())));
    if (isPacked()) isRare = b_.CreateIsNotNull(joined(b_.CreateSExt(isRare, result->getType())));
    step_.defineIf(b_.CreateNot(b_.any(isRare, step_.e.mask())),
                   [&] { return Values{joined(result)}; });
    return true;
  }

  Step& step_;
  Builder& b_;
  HalfFormat format_;
  FloatModifiers modifiers_;
};

}  // namespace

std::optional<HalfFormat> HalfFormat::of(Builder& b, Type type) {
  if (type == Type::F16 || type == Type::F16x2) return HalfFormat(b, false);
  if (type == Type::BF16 || type == Type::BF16x2) return HalfFormat(b, true);
  return std::nullopt;
}

uint16_t HalfFormat::one() const { return isBrain_ ? Brain::kOne : Ieee::kOne; }

uint16_t HalfFormat::infinity() const { return isBrain_ ? Brain::kGreatest : Ieee::kGreatest; }

Value* HalfFormat::widen(Value* bits) const {
  if (isBrain_)
    return b_.convert(b_.CreateShl(b_.convert(bits, b_.getInt32Ty()), 16), b_.getFloatTy());
  // Without the fence LLVM narrows a comparison of the result to f16, and makes it lane by lane.
  Value* wide = castReal(b_, b_.convert(bits, b_.getHalfTy()), b_.getFloatTy());
  return b_.CreateArithmeticFence(wide, wide->getType());
}

Value* HalfFormat::nearest(Value* value) const {
  if (!isBrain_) {
    Value* bits = b_.asBits(castReal(b_, value, b_.getHalfTy()));
    return nanIf(isNan(bits), bits);
  }
  Value* bits = b_.asBits(value);
  Value* half =
      b_.CreateAdd(b_.CreateAnd(b_.CreateLShr(bits, 16), 1), b_.constantLike(bits, 0x7fff));
  Value* upper = b_.CreateLShr(b_.CreateAdd(bits, half), 16);
  return b_.convert(nanIf(b_.CreateFCmpUNO(value, value), upper), b_.getInt16Ty());
}

Value* HalfFormat::narrow(Value* value, FloatModifiers modifiers) const {
  if (modifiers.flush) {
    value = flushBeforeRounding(b_, value, isBrain_ ? 0x1p-126 : 0x1p-14,
                                static_cast<int>(fractionBits()) + 1);
  }
  if (modifiers.saturate) value = clampToUnit(b_, value);
  Value* bits = nearest(value);
  if (modifiers.rounding != Rounding::Nearest) {
    bits = redirect(b_, modifiers.rounding, bits, b_.CreateFSub(value, widen(bits)));
  }
  if (modifiers.rectify)
    bits = b_.CreateBinaryIntrinsic(intrinsic::smax, bits, b_.constantLike(bits, 0));
  if (!modifiers.finite) return bits;
  Value* isInfinite =
      b_.CreateICmpEQ(b_.CreateAnd(bits, kMagnitude), b_.constantLike(bits, infinity()));
  return b_.CreateAdd(bits, b_.CreateSExt(isInfinite, bits->getType()));
}

Value* HalfFormat::flushed(Value* bits, bool flush) const {
  if (!flush) return bits;
  return b_.CreateSelect(b_.CreateIsNull(b_.CreateAnd(bits, infinity())), b_.CreateAnd(bits, kSign),
                         bits);
}

Value* HalfFormat::isNan(Value* bits) const {
  return b_.CreateICmpSGT(b_.CreateAnd(bits, kMagnitude), b_.constantLike(bits, infinity()));
}

Value* HalfFormat::nanIf(Value* condition, Value* bits) const {
  return b_.CreateSelect(condition, b_.constantLike(bits, kMagnitude), bits);
}

Value* HalfFormat::compare(CmpInst::Predicate predicate, Value* x, Value* y) const {
  // Unlike `rankOf`, this makes the two zeros equal.
  const auto signedSize = [&](Value* bits) {
    Value* size = b_.CreateAnd(bits, kMagnitude);
    return b_.CreateSelect(b_.CreateIsNeg(bits), b_.CreateNeg(size), size);
  };
  if (CmpInst::isUnordered(predicate)) {
    return b_.CreateNot(compare(CmpInst::getInversePredicate(predicate), x, y));
  }
  Value* ordered = b_.CreateNot(b_.CreateOr(isNan(x), isNan(y)));
  if (predicate == CmpInst::FCMP_ORD) return ordered;
  // From `FCMP_OEQ` on.
  constexpr std::array kOfIntegers = {CmpInst::ICMP_EQ,  CmpInst::ICMP_SGT, CmpInst::ICMP_SGE,
                                      CmpInst::ICMP_SLT, CmpInst::ICMP_SLE, CmpInst::ICMP_NE};
  return b_.CreateAnd(ordered, b_.CreateICmp(kOfIntegers.at(predicate - CmpInst::FCMP_OEQ),
                                             signedSize(x), signedSize(y)));
}

bool translateHalf(Step& step) {
  const auto format = HalfFormat::of(step.b, step.type());
  return format && step.instruction.mnemonic->isPure() && HalfArithmetic(step, *format).translate();
}

}  // namespace ocelot::cpu
