// setp and set.

#include "ocelot/devices/cpu/codegen/families.h"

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
  const bool isReal = type == ir::Type::F32 || type == ir::Type::F64;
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
  // The bound is among the lanes, or they all agree with lane 0.
  Value* distance = b.CreateSub(y.value, x.value);
  Value* isAmong = b.CreateICmpULT(distance, b.constantLike(distance, b.lanes));
  Value* equal = b.CreateShl(b.getInt32(1), b.CreateAnd(b.convert(distance, b.getInt32Ty()), 31));
  Value* below = b.CreateSub(equal, b.getInt32(1));
  Value* mask = b.getInt32(0);
  const auto holds = [&](int left) {
    return llvm::ICmpInst::compare(llvm::APInt(8, left), llvm::APInt(8, 1), predicate);
  };
  if (holds(0)) mask = below;
  if (holds(1)) mask = b.CreateOr(mask, equal);
  if (holds(2)) mask = b.CreateOr(mask, b.CreateXor(b.CreateOr(below, equal), b.allLanes()));
  return b.CreateSelect(isAmong, mask, b.maskOf(b.CreateICmp(predicate, x.value, y.value)));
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

}  // namespace

bool translateCompare(Step& step) {
  const bool setsPredicate = step.opcode() == ir::Opcode::Setp;
  if (!setsPredicate && step.opcode() != ir::Opcode::Set) return false;
  const ir::Type type = step.type(setsPredicate ? 0 : 1);
  const Predicate predicate = predicateOf(step, type);
  const bool setsWord = step.type() == ir::Type::U32 || step.type() == ir::Type::S32;
  if (predicate == kNone || !(setsPredicate || setsWord || step.type() == ir::Type::F32))
    return false;

  Builder& b = step.b;
  const size_t results = step.instruction.at(0).size();
  const auto compared = [&](size_t index) {
    Value* value = step.source(results + index);
    return type == ir::Type::F32 && step.has("ftz") ? flushSubnormals(b, value) : value;
  };
  Value* outcome = b.CreateCmp(predicate, compared(0), compared(1));

  if (!setsPredicate) {
    llvm::Type* word = b.typeLike(outcome, b.getInt32Ty());
    Value* whenTrue =
        llvm::ConstantInt::get(word, setsWord ? 0xffffffff : std::bit_cast<uint32_t>(1.0F));
    step.define(b.CreateSelect(combine(step, outcome), whenTrue, b.constantLike(whenTrue, 0)));
    return true;
  }
  if (step.operandCount() == 3 && !step.shape.isAffine()) {
    if (Value* mask = maskByCounting(b, predicate, step.lanes(1), step.lanes(2))) {
      step.define(Lanes{step.shape, outcome, mask});
      return true;
    }
  }
  step.define(combine(step, outcome));
  if (results == 2) step.define(combine(step, b.CreateNot(outcome)));
  return true;
}

}  // namespace ocelot::cpu
