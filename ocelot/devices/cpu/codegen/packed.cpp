// Integer instructions on the bytes or halves of a word: dot products, the 16x2 types, and the SIMD
// video instructions.

#include "ocelot/devices/cpu/codegen/families.h"
#include "ocelot/semantics/video.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;
using llvm::CmpInst;
using semantics::video::Primary;
using semantics::video::SimdForm;
namespace intrinsic = llvm::Intrinsic;

/// Element `index` of each word, or of each half of it, extended in place.
Value* elementOf(Builder& b, Value* word, unsigned index, unsigned bits, bool isSigned) {
  const unsigned width = word->getType()->getScalarSizeInBits();
  Value* top = b.CreateShl(word, width - bits * (index + 1));
  return isSigned ? b.CreateAShr(top, width - bits) : b.CreateLShr(top, width - bits);
}

Value* dotProduct(Step& step) {
  Builder& b = step.b;
  const auto element = [&](size_t source, Value* word, unsigned index, unsigned bits) {
    return elementOf(b, word, index, bits, ir::isSigned(step.type(source)));
  };
  const bool isSigned = ir::isSigned(step.type(0)) || ir::isSigned(step.type(1));
  Value* x = step.source(1);
  Value* y = step.source(2);
  Value* sum = step.source(3);
  for (unsigned i = 0; i < 2; ++i) {
    if (step.opcode() == Opcode::Dp2a) {
      sum = b.CreateAdd(
          sum, b.CreateMul(element(0, x, i, 16), element(1, y, step.has("hi") ? i + 2 : i, 8)));
      continue;
    }
    // The product of two bytes fits in half a word.
    Value* products = joinLanes(step, b.CreateMul(element(0, splitLanes(b, x, 16), i, 8),
                                                  element(1, splitLanes(b, y, 16), i, 8)));
    for (unsigned half = 0; half < 2; ++half)
      sum = b.CreateAdd(sum, elementOf(b, products, half, 16, isSigned));
  }
  return sum;
}

Value* pairwise(Step& step) {
  Builder& b = step.b;
  const bool isSigned = step.type() == ir::Type::S16x2;
  Value* x = splitLanes(b, step.source(1), 16);
  Value* y = splitLanes(b, step.source(2), 16);
  if (step.opcode() == Opcode::Add) return joinLanes(step, b.CreateAdd(x, y));
  const auto least = isSigned ? intrinsic::smin : intrinsic::umin;
  const auto greatest = isSigned ? intrinsic::smax : intrinsic::umax;
  Value* result = b.CreateBinaryIntrinsic(step.opcode() == Opcode::Min ? least : greatest, x, y);
  if (step.has("relu"))
    result = b.CreateBinaryIntrinsic(greatest, result, b.constantLike(result, 0));
  return joinLanes(step, result);
}

/// On signed integers that are wider than the elements.
Value* computePrimary(Builder& b, Primary primary, Value* x, Value* y) {
  const auto holds = [&](CmpInst::Predicate predicate) {
    return b.CreateZExt(b.CreateICmp(predicate, x, y), x->getType());
  };
  switch (primary) {
    case Primary::Add:
      return b.CreateAdd(x, y);
    case Primary::Subtract:
      return b.CreateSub(x, y);
    case Primary::Average: {
      Value* sum = b.CreateAdd(x, y);
      return b.CreateAShr(b.CreateAdd(sum, b.CreateZExt(b.CreateIsNotNeg(sum), x->getType())), 1);
    }
    case Primary::Distance:
      return b.CreateBinaryIntrinsic(intrinsic::abs, b.CreateSub(x, y), b.getFalse());
    case Primary::Min:
      return b.CreateBinaryIntrinsic(intrinsic::smin, x, y);
    case Primary::Max:
      return b.CreateBinaryIntrinsic(intrinsic::smax, x, y);
    case Primary::Equal:
      return holds(CmpInst::ICMP_EQ);
    case Primary::NotEqual:
      return holds(CmpInst::ICMP_NE);
    case Primary::Less:
      return holds(CmpInst::ICMP_SLT);
    case Primary::LessOrEqual:
      return holds(CmpInst::ICMP_SLE);
    case Primary::Greater:
      return holds(CmpInst::ICMP_SGT);
    default:
      return holds(CmpInst::ICMP_SGE);
  }
}

/// Works on the even elements of all words at once, each in twice its width, and then on the odd.
Value* simdVideo(Step& step, const SimdForm& form) {
  Builder& b = step.b;
  const unsigned bits = form.ofBytes ? 8 : 16;
  const unsigned count = 32 / bits;
  const auto selected = [&](unsigned selector) {
    llvm::SmallVector<int, 128> places;
    const unsigned total = count * (step.shape.isAffine() ? 1 : b.lanes);
    for (unsigned i = 0; i < total; ++i) {
      const unsigned choice = (selector >> (4 * (i % count))) % (2 * count);
      places.push_back(
          static_cast<int>(choice / count * total + i / count * count + choice % count));
    }
    Value* chosen = b.CreateShuffleVector(splitLanes(b, step.source(1), bits),
                                          splitLanes(b, step.source(2), bits), places);
    return splitLanes(b, chosen, 2 * bits);
  };
  Value* x = selected(form.aSelector);
  Value* y = selected(form.bSelector);

  Value* result = step.source(3);
  for (unsigned odd = 0; odd < 2; ++odd) {
    Value* value = computePrimary(b, form.primary, elementOf(b, x, odd, bits, form.aSigned),
                                  elementOf(b, y, odd, bits, form.bSigned));
    if (form.saturates) value = clampToWidth(b, value, true, bits, form.dSigned);
    value = joinLanes(step, value);
    uint32_t written = 0;
    for (unsigned i = odd; i < count; i += 2) {
      if ((form.elements >> i & 1) == 0) continue;
      written |= ((1U << bits) - 1) << (i * bits);
      if (form.accumulates)
        result = b.CreateAdd(result, elementOf(b, value, i / 2, 2 * bits, true));
    }
    if (form.accumulates) continue;
    result = b.CreateOr(b.CreateAnd(result, ~written),
                        b.CreateAnd(b.CreateShl(value, uint64_t{odd} * bits), written));
  }
  return result;
}

}  // namespace

Value* splitLanes(Builder& b, Value* value, unsigned bits) {
  const uint64_t total = value->getType()->getPrimitiveSizeInBits();
  return b.CreateBitCast(value, llvm::FixedVectorType::get(b.getIntNTy(bits), total / bits));
}

Value* joinLanes(Step& step, Value* elements) {
  llvm::Type* word = step.b.getInt32Ty();
  return step.b.CreateBitCast(elements, step.shape.isAffine() ? word : step.b.vectorOf(word));
}

bool translatePacked(Step& step) {
  if (step.opcode() == Opcode::Dp4a || step.opcode() == Opcode::Dp2a) {
    step.define(dotProduct(step));
  } else if (step.type() == ir::Type::U16x2 || step.type() == ir::Type::S16x2) {
    step.define(pairwise(step));
  } else if (const auto form = semantics::video::simdFormOf(step.instruction)) {
    step.define(simdVideo(step, *form));
  } else {
    return false;
  }
  return true;
}

}  // namespace ocelot::cpu
