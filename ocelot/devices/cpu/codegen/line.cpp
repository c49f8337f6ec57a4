// An address is mostly a sum in which one narrow term is irregular, such as a clamped column. Only
// that term is tested, and in all lanes: the test is then the same for all accesses that share the
// term, and often for all groups too, so that LLVM makes it once.

#include "ocelot/devices/cpu/codegen/line.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

namespace ocelot::cpu {
namespace {

using llvm::Instruction;

constexpr unsigned kDeepest = 12;
/// Keeps the arithmetic on strides from overflowing.
constexpr int64_t kLargestStride = 1 << 24;

bool isModest(int64_t stride) { return stride >= -kLargestStride && stride <= kLargestStride; }

/// A vector that is an operation on one other vector, and scales the distance between its lanes.
struct Scaling {
  static std::optional<Scaling> of(Value* vector) {
    using namespace llvm::PatternMatch;
    Value* inner = nullptr;
    const llvm::APInt* factor = nullptr;
    if (match(vector, m_ZExtOrSExt(m_Value(inner)))) {
      if (inner->getType()->getScalarSizeInBits() == 32) return Scaling{inner, 1};
    } else if (match(vector, m_Shl(m_Value(inner), m_APInt(factor)))) {
      if (factor->ult(24)) return Scaling{inner, int64_t{1} << factor->getZExtValue()};
    } else if (match(vector, m_Mul(m_Value(inner), m_APInt(factor)))) {
      if (!factor->isZero() && isModest(factor->getSExtValue())) {
        return Scaling{inner, factor->getSExtValue()};
      }
    }
    return std::nullopt;
  }

  Value* inner;
  int64_t factor;
};

/// 1 for a sum, -1 for a difference, and otherwise 0.
int signOf(Value* vector) {
  const auto* operation = llvm::dyn_cast<Instruction>(vector);
  if (!operation) return 0;
  if (operation->getOpcode() == Instruction::Sub) return -1;
  return operation->getOpcode() == Instruction::Add ? 1 : 0;
}

Value* operandOf(Value* vector, unsigned index) {
  return llvm::cast<Instruction>(vector)->getOperand(index);
}

class Fitter {
 public:
  explicit Fitter(Builder& builder) : b_(builder) {}

  Line inAllLanes(Value* vector, int64_t stride, unsigned depth = 0) {
    if (Value* scalar = llvm::getSplatValue(vector); scalar && stride == 0) {
      return {scalar, b_.getTrue()};
    }
    if (depth == kDeepest || !isModest(stride)) return compared(vector, stride, b_.allLanes());
    if (const auto scaling = Scaling::of(vector); scaling && stride % scaling->factor == 0) {
      return scaled(vector, inAllLanes(scaling->inner, stride / scaling->factor, depth + 1),
                    stride);
    }
    if (const int sign = signOf(vector)) {
      std::optional<int64_t> left = builtStride(operandOf(vector, 0), depth + 1);
      std::optional<int64_t> right = builtStride(operandOf(vector, 1), depth + 1);
      if (left) {
        right = sign * (stride - *left);
      } else if (right) {
        left = stride - sign * *right;
      }
      if (left) {
        const Line x = inAllLanes(operandOf(vector, 0), *left, depth + 1);
        const Line y = inAllLanes(operandOf(vector, 1), *right, depth + 1);
        return {sign > 0 ? b_.CreateAdd(x.start, y.start) : b_.CreateSub(x.start, y.start),
                b_.CreateAnd(x.fits, y.fits)};
      }
    }
    return compared(vector, stride, b_.allLanes());
  }

  Line compared(Value* vector, int64_t stride, Value* mask) {
    llvm::Type* element = vector->getType()->getScalarType();
    Value* starts = b_.CreateSub(vector, b_.steps(element, stride));
    Value* start = mask == b_.allLanes()
                       ? b_.CreateExtractElement(starts, uint64_t{0})
                       : b_.loadLane(element, b_.spill(starts, 0), b_.firstLane(mask));
    Value* equal = b_.maskOf(b_.CreateICmpEQ(starts, b_.splat(start)));
    return {start, b_.CreateICmpEQ(b_.CreateAnd(equal, mask), mask)};
  }

 private:
  /// The stride of a vector that is made of scalars and lane numbers alone.
  std::optional<int64_t> builtStride(Value* vector, unsigned depth) const {
    if (llvm::getSplatValue(vector)) return 0;
    if (depth >= kDeepest) return std::nullopt;
    std::optional<int64_t> stride;
    if (const auto* numbers = llvm::dyn_cast<llvm::ConstantDataVector>(vector)) {
      stride = (numbers->getElementAsAPInt(1) - numbers->getElementAsAPInt(0)).getSExtValue();
    } else if (const auto scaling = Scaling::of(vector)) {
      stride = builtStride(scaling->inner, depth + 1);
      if (stride) *stride *= scaling->factor;
    } else if (const int sign = signOf(vector)) {
      const auto left = builtStride(operandOf(vector, 0), depth + 1);
      const auto right = left ? builtStride(operandOf(vector, 1), depth + 1) : std::nullopt;
      if (right) stride = *left + sign * *right;
    }
    return stride && isModest(*stride) ? stride : std::nullopt;
  }

  /// The line of a `Scaling`, from that of its operand. An extension must not find the lanes wrap.
  Line scaled(Value* vector, const Line& inner, int64_t stride) {
    auto* cast = llvm::dyn_cast<llvm::CastInst>(vector);
    llvm::Type* element = vector->getType()->getScalarType();
    if (!cast) {
      return {
          b_.CreateMul(inner.start, llvm::ConstantInt::get(element, Scaling::of(vector)->factor)),
          inner.fits};
    }
    const bool isSigned = cast->getOpcode() == Instruction::SExt;
    const int64_t span = stride * (b_.lanes - 1);
    const int64_t lowest = isSigned ? INT32_MIN : 0;
    const int64_t highest = isSigned ? int64_t{INT32_MAX} : int64_t{UINT32_MAX};
    Value* start = b_.convert(inner.start, element, isSigned);
    Value* isLinear = span >= 0 ? b_.CreateICmpSLE(start, b_.constantLike(start, highest - span))
                                : b_.CreateICmpSGE(start, b_.constantLike(start, lowest - span));
    return {start, b_.CreateAnd(inner.fits, isLinear)};
  }

  Builder& b_;
};

}  // namespace

Line fitLine(Builder& b, Value* vector, int64_t stride, Value* mask) {
  Fitter fitter(b);
  const Line quick = fitter.inAllLanes(vector, stride);
  if (mask == b.allLanes()) return quick;
  const auto withoutIdleLanes = [&] {
    const Line line = fitter.compared(vector, stride, mask);
    return Values{line.start, line.fits};
  };
  const Values chosen = b.branch(
      quick.fits, [&] { return Values{quick.start, b.getTrue()}; }, withoutIdleLanes, false);
  return {chosen[0], chosen[1]};
}

}  // namespace ocelot::cpu
