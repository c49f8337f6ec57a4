// Shuffles, votes, matches and reductions, once their members are known to be the active lanes.

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "ocelot/devices/cpu/codegen/families.h"
#include "ocelot/devices/cpu/codegen/place.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;

/// For each lane, the lane that it reads, and whether that is in its segment.
std::pair<Value*, Value*> shuffleSources(Step& step, size_t first) {
  Builder& b = step.b;
  Value* lane = b.steps(b.getInt32Ty(), 1);
  Value* distance = b.CreateAnd(b.toVector(step.lanes(first + 1)), 31);
  Value* control = b.toVector(step.lanes(first + 2));
  Value* segment = b.CreateAnd(b.CreateLShr(control, 8), 31);
  Value* within = b.CreateXor(segment, 31);
  Value* start = b.CreateAnd(lane, segment);
  Value* bound = b.CreateOr(start, b.CreateAnd(control, within));

  Value* source = step.has("up")     ? b.CreateSub(lane, distance)
                  : step.has("down") ? b.CreateAdd(lane, distance)
                  : step.has("bfly") ? b.CreateXor(lane, distance)
                                     : b.CreateOr(start, b.CreateAnd(distance, within));
  Value* valid = step.has("up") ? b.CreateICmpSGE(source, bound) : b.CreateICmpSLE(source, bound);
  return {b.CreateSelect(valid, source, lane), valid};
}

/// Lane n gets `values[sources[n]]`. Each of the host's registers is permuted, and the upper bits
/// of a source choose among them.
Value* permuteInRegisters(Builder& b, Value* values, Value* sources) {
  const unsigned width = b.features.maskRegisters ? 16 : 8;
  const auto permute =
      width == 16 ? llvm::Intrinsic::x86_avx512_permvar_si_512 : llvm::Intrinsic::x86_avx2_permd;
  const auto part = [&](Value* vector, unsigned first) {
    return b.CreateShuffleVector(vector, llvm::createSequentialMask(first, width, 0));
  };
  Values results;
  for (unsigned first = 0; first < b.lanes; first += width) {
    Value* own = part(sources, first);
    Values choices;
    for (unsigned from = 0; from < b.lanes; from += width) {
      choices.push_back(b.CreateIntrinsic(permute, {}, {part(values, from), own}));
    }
    for (unsigned bit = std::countr_zero(width); choices.size() > 1; ++bit) {
      Value* isOdd = b.CreateIsNeg(b.CreateShl(own, 31 - bit));
      for (size_t i = 0; i < choices.size(); i += 2)
        choices[i / 2] = b.CreateSelect(isOdd, choices[i + 1], choices[i]);
      choices.truncate(choices.size() / 2);
    }
    results.push_back(choices.front());
  }
  return llvm::concatenateVectors(b, results);
}

void translateShuffle(Step& step) {
  Builder& b = step.b;
  const size_t results = step.instruction.at(0).size();
  Value* values = b.toVector(step.lanes(results));
  if (step.shape.isUniform()) {
    step.define(b.CreateExtractElement(values, b.CreateAnd(step.lanes(results + 1).value, 31)));
    if (results == 2) step.define(b.getTrue());
    return;
  }
  const auto [sources, valid] = shuffleSources(step, results);
  if (auto* known = llvm::dyn_cast<llvm::Constant>(sources)) {
    step.define(b.CreateShuffleVector(values, llvm::PoisonValue::get(values->getType()), known));
  } else if (b.features.permutes) {
    step.define(permuteInRegisters(b, b.asBits(values), sources));
  } else {
    const Place place{
        .base = b.spill(values, 0), .index = sources, .scale = 4, .isAllReadable = true};
    step.define(loadFrom(b, place, values->getType()->getScalarType(), 1, step.e.mask()));
  }
  if (results == 2) step.define(valid);
}

/// A mask in the shape of the result.
Value* spread(Step& step, Value* mask) {
  return step.shape.isUniform() ? mask : step.b.splat(mask);
}

/// The active lanes among those that each lane names.
Value* membersOf(Step& step) {
  Value* active = spread(step, step.e.mask());
  const auto named = semantics::memberMaskOperand(step.instruction);
  return named ? step.b.CreateAnd(active, step.source(*named)) : active;
}

void translateVote(Step& step) {
  Builder& b = step.b;
  Value* members = membersOf(step);
  Value* ballot = b.CreateAnd(spread(step, b.maskOf(step.lanes(1))), members);
  Value* all = b.CreateICmpEQ(ballot, members);
  step.define(step.has("ballot") ? ballot
              : step.has("all")  ? all
              : step.has("any")  ? b.CreateIsNotNull(ballot)
                                 : b.CreateOr(all, b.CreateIsNull(ballot)));
}

/// For each lane, the active lanes with the same key.
Value* lanesAlike(Step& step, Value* keys) {
  Builder& b = step.b;
  llvm::Type* masks = b.vectorOf(b.getInt32Ty());
  Value* none = llvm::Constant::getNullValue(masks);
  Value* alike = b.newVariable(masks);
  Value* buffer = b.spill(keys, 0);
  b.CreateStore(none, alike);
  b.forEachLane(step.e.mask(), [&](Value* lane) {
    Value* key = b.loadLane(keys->getType()->getScalarType(), buffer, lane);
    Value* bit = b.CreateSelect(b.CreateICmpEQ(keys, b.splat(key)),
                                b.splat(b.CreateShl(b.getInt32(1), lane)), none);
    b.CreateStore(b.CreateOr(b.CreateLoad(masks, alike), bit), alike);
  });
  return b.CreateLoad(masks, alike);
}

void translateMatch(Step& step) {
  Builder& b = step.b;
  const size_t results = step.instruction.at(0).size();
  Value* members = membersOf(step);
  Value* alike = b.CreateAnd(lanesAlike(step, b.toVector(step.lanes(results))), members);
  if (step.has("any")) return step.define(alike);
  Value* same = b.CreateICmpEQ(alike, members);
  step.define(b.CreateSelect(same, members, b.constantLike(members, 0)));
  if (results == 2) step.define(same);
}

Value* reduce(Step& step, Value* lanes) {
  Builder& b = step.b;
  const bool isSigned = ir::isSigned(step.type());
  const auto termsOr = [&](uint32_t neutral) {
    return b.CreateSelect(b.predicatesOf(lanes), b.toVector(step.lanes(1)),
                          b.splat(b.getInt32(neutral)));
  };
  if (step.has("min")) return b.CreateIntMinReduce(termsOr(isSigned ? INT32_MAX : ~0U), isSigned);
  if (step.has("max")) return b.CreateIntMaxReduce(termsOr(isSigned ? INT32_MIN : 0), isSigned);
  if (step.has("and")) return b.CreateAndReduce(termsOr(~0U));
  if (step.has("or")) return b.CreateOrReduce(termsOr(0));
  return step.has("add") ? b.CreateAddReduce(termsOr(0)) : b.CreateXorReduce(termsOr(0));
}

bool translateReduction(Step& step) {
  Builder& b = step.b;
  if (!step.shape.isUniform() || ir::isFloat(step.type())) return false;
  Value* members = membersOf(step);
  step.define(reduce(step, b.CreateSelect(b.CreateIsNull(members), step.e.mask(), members)));
  return true;
}

}  // namespace

bool translateWarp(Step& step) {
  switch (step.opcode()) {
    case Opcode::Shfl:
      translateShuffle(step);
      return true;
    case Opcode::Vote:
      translateVote(step);
      return true;
    case Opcode::Match:
      translateMatch(step);
      return true;
    case Opcode::Redux:
      return translateReduction(step);
    case Opcode::Activemask:
      step.define(step.e.mask());
      return true;
    case Opcode::Bar:
      // `bar.warp.sync`: the lanes are already together, and their accesses in order.
      return true;
    default:
      return false;
  }
}

}  // namespace ocelot::cpu
