// Shuffles and votes, once their members are known to be the active lanes.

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
  } else {
    const Place place{
        .base = b.spill(values, 0), .index = sources, .scale = 4, .isAllReadable = true};
    step.define(loadFrom(b, place, values->getType()->getScalarType(), 1, step.e.mask()));
  }
  if (results == 2) step.define(valid);
}

bool translateVote(Step& step) {
  Builder& b = step.b;
  if (!step.shape.isUniform()) return false;
  Value* members = step.e.mask();
  if (step.has("sync")) members = b.CreateAnd(members, step.source(2));
  Value* ballot = b.CreateAnd(b.maskOf(step.lanes(1)), members);
  Value* all = b.CreateICmpEQ(ballot, members);
  step.define(step.has("ballot") ? ballot
              : step.has("all")  ? all
              : step.has("any")  ? b.CreateIsNotNull(ballot)
                                 : b.CreateOr(all, b.CreateIsNull(ballot)));
  return true;
}

}  // namespace

bool translateWarp(Step& step) {
  switch (step.opcode()) {
    case Opcode::Shfl:
      translateShuffle(step);
      return true;
    case Opcode::Vote:
      return translateVote(step);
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
