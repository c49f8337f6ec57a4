// setp, set and slct.

#include "ocelot/devices/cpu/codegen/families.h"
#include "ocelot/devices/cpu/codegen/half.h"

namespace ocelot::cpu {
namespace {

using llvm::CmpInst;
using Predicate = CmpInst::Predicate;

struct Comparison {
  std::string_view word;
  Predicate whenSigned;
  Predicate whenUnsigned;
  Predicate whenReal;
};

constexpr Predicate kNone = CmpInst::BAD_ICMP_PREDICATE;

constexpr std::array<Comparison, 18> kComparisons = {{
    {"eq", CmpInst::ICMP_EQ, CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ},
    {"ne", CmpInst::ICMP_NE, CmpInst::ICMP_NE, CmpInst::FCMP_ONE},
    {"lt", CmpInst::ICMP_SLT, CmpInst::ICMP_ULT, CmpInst::FCMP_OLT},
    {"le", CmpInst::ICMP_SLE, CmpInst::ICMP_ULE, CmpInst::FCMP_OLE},
    {"gt", CmpInst::ICMP_SGT, CmpInst::ICMP_UGT, CmpInst::FCMP_OGT},
    {"ge", CmpInst::ICMP_SGE, CmpInst::ICMP_UGE, CmpInst::FCMP_OGE},
    {"lo", kNone, CmpInst::ICMP_ULT, kNone},
    {"ls", kNone, CmpInst::ICMP_ULE, kNone},
    {"hi", kNone, CmpInst::ICMP_UGT, kNone},
    {"hs", kNone, CmpInst::ICMP_UGE, kNone},
    {"equ", kNone, kNone, CmpInst::FCMP_UEQ},
    {"neu", kNone, kNone, CmpInst::FCMP_UNE},
    {"ltu", kNone, kNone, CmpInst::FCMP_ULT},
    {"leu", kNone, kNone, CmpInst::FCMP_ULE},
    {"gtu", kNone, kNone, CmpInst::FCMP_UGT},
    {"geu", kNone, kNone, CmpInst::FCMP_UGE},
    {"num", kNone, kNone, CmpInst::FCMP_ORD},
    {"nan", kNone, kNone, CmpInst::FCMP_UNO},
}};

Predicate predicateOf(const Step& step, ir::Type type) {
  const bool isReal = ir::isFloat(type);
  if (!isReal && !isScalarInteger(type)) return kNone;
  for (const Comparison& comparison : kComparisons) {
    if (!step.has(comparison.word)) continue;
    if (isReal) return comparison.whenReal;
    return ir::isSigned(type) ? comparison.whenSigned : comparison.whenUnsigned;
  }
  return kNone;
}

/// The mask of `i < n` and its like, where `i` counts the lanes up from a multiple of their number:
/// a few scalar instructions. Null if the operands are not of that kind.
Value* maskByCounting(Builder& b, Predicate predicate, Lanes x, Lanes y) {
  if (!y.shape.isUniform()) {
    std::swap(x, y);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  if (!CmpInst::isIntPredicate(predicate) || !y.shape.isUniform() || x.shape.stride != 1 ||
      !x.shape.laneBits(b.lanes) || x.value->getType()->getIntegerBitWidth() < 32) {
    return nullptr;
  }
  // Only `==`, `<` and `<=` are made directly, in a form that shows LLVM when the mask is empty.
  if (predicate == CmpInst::ICMP_NE || llvm::ICmpInst::isGT(predicate) ||
      llvm::ICmpInst::isGE(predicate)) {
    return b.CreateXor(maskByCounting(b, CmpInst::getInversePredicate(predicate), x, y),
                       b.allLanes());
  }
  Value* distance = b.CreateSub(y.value, x.value);
  const auto bitAt = [&](Value* lane) {
    Value* last = b.constantLike(lane, b.lanes - 1);
    Value* capped = b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, lane, last);
    return b.CreateShl(b.getInt32(1), b.convert(capped, b.getInt32Ty()));
  };
  if (predicate == CmpInst::ICMP_EQ) {
    return b.CreateSelect(b.CreateICmpULT(distance, b.constantLike(distance, b.lanes)),
                          bitAt(distance), b.getInt32(0));
  }
  Value* highest =
      bitAt(llvm::ICmpInst::isLT(predicate) ? b.CreateSub(distance, b.constantLike(distance, 1))
                                            : distance);
  return b.CreateSelect(b.CreateICmp(predicate, x.value, y.value),
                        b.CreateOr(highest, b.CreateSub(highest, b.getInt32(1))), b.getInt32(0));
}

/// Applies `.and`, `.or` or `.xor`.
Value* combine(Step& step, Value* outcome) {
  const auto other = step.instruction.at(3);
  if (other.empty()) return outcome;
  Value* predicate = step.source(other.data() - step.instruction.operands.data());
  if (step.has("and")) return step.b.CreateAnd(outcome, predicate);
  return step.has("or") ? step.b.CreateOr(outcome, predicate)
                        : step.b.CreateXor(outcome, predicate);
}

/// One outcome, or for pairs the lower element's and then the upper's.
Values compare(Step& step, Predicate predicate, ir::Type type, size_t first) {
  Builder& b = step.b;
  const bool flushes = step.has("ftz");
  const auto format = HalfFormat::of(b, type);
  if (!format) {
    const auto compared = [&](size_t index) {
      return flushes ? flushSubnormals(b, step.source(index)) : step.source(index);
    };
    return {b.CreateCmp(predicate, compared(first), compared(first + 1))};
  }
  Values outcomes;
  for (unsigned shift = 0; shift < ir::bitsOf(type); shift += 16) {
    const auto compared = [&](size_t index) {
      return format->flushed(b.convert(b.CreateLShr(step.source(index), shift), b.getInt16Ty()),
                             flushes);
    };
    outcomes.push_back(format->compare(predicate, compared(first), compared(first + 1)));
  }
  return outcomes;
}

/// The result of `set`: 1.0 or all ones for true, in each element.
Value* truthValues(Step& step, const Values& outcomes) {
  Builder& b = step.b;
  const unsigned bits = ir::bitsOf(step.type());
  const unsigned elementBits = bits / outcomes.size();
  uint64_t truth = (uint64_t{1} << elementBits) - 1;
  if (step.type() == ir::Type::F32) truth = semantics::Format<float>::kOne;
  if (const auto format = HalfFormat::of(b, step.type())) truth = format->one();
  Value* zero = llvm::Constant::getNullValue(b.typeLike(outcomes.front(), b.getIntNTy(bits)));
  Value* result = zero;
  for (Value* outcome : outcomes) {
    result = b.CreateOr(b.CreateSelect(combine(step, outcome), b.constantLike(zero, truth), zero),
                        result);
    truth <<= elementBits;
  }
  return result;
}

Value* selectBySign(Step& step) {
  Builder& b = step.b;
  Value* tested = step.has("ftz") ? flushSubnormals(b, step.source(3)) : step.source(3);
  Value* takesFirst = step.type(1) == ir::Type::F32 ? b.CreateFCmpOGE(tested, numberLike(tested, 0))
                                                    : b.CreateIsNotNeg(tested);
  return b.CreateSelect(takesFirst, step.source(1), step.source(2));
}

}  // namespace

bool translateCompare(Step& step) {
  if (step.opcode() == ir::Opcode::Slct) {
    step.define(selectBySign(step));
    return true;
  }
  const bool setsPredicate = step.opcode() == ir::Opcode::Setp;
  if (!setsPredicate && step.opcode() != ir::Opcode::Set) return false;
  const ir::Type type = step.type(setsPredicate ? 0 : 1);
  const Predicate predicate = predicateOf(step, type);
  if (predicate == kNone) return false;

  Builder& b = step.b;
  const size_t results = step.instruction.at(0).size();
  const Values outcomes = compare(step, predicate, type, results);
  if (!setsPredicate) {
    step.define(truthValues(step, outcomes));
    return true;
  }
  Value* outcome = outcomes.front();
  if (step.operandCount() == 3 && !step.shape.isAffine()) {
    if (Value* mask = maskByCounting(b, predicate, step.lanes(1), step.lanes(2))) {
      step.define(Lanes{step.shape, outcome, mask});
      return true;
    }
  }
  step.define(combine(step, outcome));
  if (results == 2)
    step.define(combine(step, outcomes.size() == 2 ? outcomes.back() : b.CreateNot(outcome)));
  return true;
}

}  // namespace ocelot::cpu
