#include "ocelot/devices/cpu/codegen/step.h"

#include "ocelot/devices/cpu/codegen/families.h"

namespace ocelot::cpu {

Step::Step(Emitter& emitter, const ir::Instruction& translated,
           std::span<const ir::Instruction> following)
    : e(emitter),
      b(emitter.b),
      instruction(translated),
      rest(following),
      shape(e.plan.divergence.rules().result(translated)) {
  // Reading now keeps these values out of the arms of any branch that the instruction needs.
  for (const ir::Operand& source : instruction.operands) {
    if (source.isRegister() && !source.written) e.read(source.id);
  }
}

bool Step::readsRaw(const ir::Operand& source) const {
  // What a `selp` passes on is raw or not as a whole, so the register that it writes decides.
  if (passesNanOn(instruction)) return e.plan.holdsRawNan[operand(0).id];
  return source.type == ir::Type::F32 && ignoresNanPayload(instruction);
}

Lanes Step::lanes(size_t index) { return e.read(operand(index), readsRaw(operand(index))); }

Value* Step::source(size_t index) {
  const Lanes value = lanes(index);
  return shape.isAffine() ? b.laneZero(value) : b.toVector(value);
}

Value* Step::scalarOrSource(size_t index) {
  const Lanes value = lanes(index);
  return value.shape.isUniform() ? value.value : source(index);
}

Value* Step::scalarOrVector(size_t index) {
  const Lanes value = lanes(index);
  return value.shape.isUniform() ? value.value : b.toVector(value);
}

Value* Step::fit(Value* value) {
  if (!shape.isAffine()) return b.splat(value);
  // With one lane, even what is private to a thread is uniform.
  return value->getType()->isVectorTy() ? b.CreateExtractElement(value, uint64_t{0}) : value;
}

void Step::define(Value* value) {
  results_.push_back(shape.isAffine() ? Lanes{shape, fit(value)} : b.varying(fit(value)));
}

void Step::define(const Values& values) {
  for (Value* value : values) define(value);
}

Values Step::fitted(Values values) {
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = b.convert(fit(values[i]), b.typeOf(operand(i).type));
  }
  return values;
}

Values Step::orCallOut(Value* condition, llvm::function_ref<Values()> usual) {
  return b.branch(
      condition, [&] { return fitted(usual()); }, [&] { return e.callOut(instruction, shape); });
}

void Step::defineIf(Value* condition, llvm::function_ref<Values()> usual) {
  define(orCallOut(condition, usual));
}

void Step::commit() {
  std::optional<Lanes> guard;
  if (instruction.guard) {
    ir::Operand predicate = ir::Operand::reg(instruction.guard->predicate);
    predicate.type = ir::Type::Pred;
    predicate.negated = instruction.guard->negated;
    guard = e.read(predicate);
  }
  const Lanes* result = results_.begin();
  for (const ir::Operand& target : instruction.operands) {
    if (!target.written) continue;
    const Lanes& value = *result++;
    if (!target.isRegister()) continue;
    e.write(target, value, guard ? &*guard : nullptr, makesCanonicalNan(instruction));
  }
}

void translate(Step& step) {
  if (step.shape.isIndexed()) return translateIndexed(step);
  for (const auto family :
       {translateMove, translateInteger, translateBits, translateFloat, translateHalf,
        translatePacked, translateCompare, translateConvert, translateMemory, translateWarp}) {
    if (family(step)) return;
  }
  step.e.explain(step.instruction, {Treatment::Kind::CallsOut});
  step.define(step.e.callOut(step.instruction, step.shape));
}

}  // namespace ocelot::cpu
