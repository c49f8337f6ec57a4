// The part of Emitter that keeps registers.

#include "ocelot/devices/cpu/codegen/families.h"
#include "ocelot/devices/cpu/codegen/special_registers.h"

namespace ocelot::cpu {

using analysis::Shape;

Emitter::Emitter(const Plan& functionPlan, Builder& builder, Explanation* explanation,
                 Arguments functionArguments)
    : plan(functionPlan),
      b(builder),
      arguments(functionArguments),
      explanation_(explanation),
      variables_(2 * plan.function.registers.size()) {}

void Emitter::beginSegment(Value* active, std::span<const ir::BlockId> frontier) {
  mask_ = plan.lanes == 1 ? b.allLanes() : active;
  frontier_ = frontier;
  current_.clear();
  checked.clear();
}

Value* Emitter::frameBase() {
  if (plan.function.isKernel) return b.getInt32(0);
  return b.loadFixed(b.getInt32Ty(), arguments.frame, offsetof(executive::Frame, localBase));
}

Value* Emitter::variable(ir::RegisterId id, unsigned part, llvm::Type* type) {
  const Storage& storage = plan.frame.storage[id];
  if (storage.kind == Storage::Kind::Frame) {
    return b.at(arguments.frame, part == 0 ? storage.offset : storage.indexOffset);
  }
  llvm::AllocaInst*& memory = variables_[2 * id + part];
  if (!memory) memory = b.newVariable(type);
  return memory;
}

/// Frames are aligned to a cache line, and their vectors to their size up to that.
static llvm::Align alignmentOf(llvm::Type* type) {
  const uint64_t bytes = std::max<uint64_t>(type->getPrimitiveSizeInBits() / 8, 1);
  return llvm::Align(std::min<uint64_t>(bytes, alignof(executive::Frame)));
}

Lanes Emitter::load(ir::RegisterId id) {
  const Shape& shape = plan.divergence.shapeOf(id);
  const Storage& storage = plan.frame.storage[id];
  llvm::Type* type = b.typeOf(plan.function.registers[id].type);
  if (shape.constant) return {shape, b.convert(b.getInt64(*shape.constant), type)};
  if (storage.kind == Storage::Kind::Recomputed) {
    Step step(*this, *storage.definition);
    translate(step);
    Lanes value = b.reshape(step.result(0), shape);
    value.value = b.convert(value.value, type, ir::isSigned(storage.definition->operands[0].type));
    return value;
  }

  const auto part = [&](unsigned number, llvm::Type* partType) {
    return b.CreateAlignedLoad(partType, variable(id, number, partType), alignmentOf(partType));
  };
  if (shape.isAffine()) return {shape, part(0, type)};
  if (shape.isIndexed()) {
    llvm::Type* index = shape.affineIndex ? b.getInt32Ty() : b.vectorOf(b.getInt32Ty());
    return {shape, part(0, type), part(1, index)};
  }
  if (!type->isIntegerTy(1)) return {shape, part(0, b.vectorOf(type))};
  Value* bits = part(1, b.getInt32Ty());
  return {shape, b.predicatesOf(bits), bits};
}

void Emitter::store(ir::RegisterId id, const Lanes& value) {
  const Storage::Kind kind = plan.frame.storage[id].kind;
  if (kind == Storage::Kind::Temporary) return;
  const auto part = [&](unsigned number, Value* content) {
    llvm::Type* type = content->getType();
    b.CreateAlignedStore(content, variable(id, number, type), alignmentOf(type));
  };
  const bool isMask = value.shape.isVarying() && value.extra;
  if (!isMask) part(0, value.value);
  if (value.extra) part(1, value.extra);
}

Lanes Emitter::read(ir::RegisterId id) {
  if (const auto found = current_.find(id); found != current_.end()) return found->second;
  const Lanes value = load(id);
  return current_[id] = value;
}

Lanes Emitter::read(const ir::Operand& operand, bool anyNan) {
  Lanes value;
  if (operand.isRegister()) {
    value = read(operand.id);
    if (plan.holdsRawNan[operand.id] && !anyNan) value.value = b.canonicalNan(value.value);
    value = b.truncate(value, operand.type == ir::Type::Pred ? 1 : 8 * ir::bytesOf(operand.type));
  } else if (operand.kind == ir::Operand::Kind::Special) {
    value = b.truncate(readSpecial(*this, operand), ir::bitsOf(operand.type));
  } else {
    value = {Shape::of(operand.value), b.getInt64(operand.value)};
  }
  value.value = b.convert(value.value, b.typeOf(operand.type));
  if (operand.negated && operand.type == ir::Type::Pred) {
    value.shape.constant.reset();
    value.value = b.CreateNot(value.value);
    if (value.extra) value.extra = b.CreateXor(value.extra, b.allLanes());
  }
  return value;
}

Lanes Emitter::blend(const Lanes& value, const Lanes& old, const Lanes* guard, bool keepWaiting) {
  Lanes result = value;
  if (guard && guard->shape.isUniform()) {
    result.value = b.CreateSelect(guard->value, value.value, old.value);
    if (value.extra) result.extra = b.CreateSelect(guard->value, value.extra, old.extra);
    return keepWaiting ? blend(result, old, nullptr, true) : result;
  }
  Value* lanes = !guard ? mask_ : keepWaiting ? b.CreateAnd(guard->extra, mask_) : guard->extra;
  if (value.extra) {
    result.extra = b.CreateXor(old.extra, b.CreateAnd(b.CreateXor(old.extra, value.extra), lanes));
    result.value = b.predicatesOf(result.extra);
  } else {
    Value* chosen = keepWaiting ? b.predicatesOf(lanes) : guard->value;
    result.value = b.CreateSelect(chosen, value.value, old.value);
  }
  return result;
}

void Emitter::write(const ir::Operand& operand, Lanes value, const Lanes* guard, bool rawNan) {
  const ir::RegisterId id = operand.id;
  const Shape& shape = plan.divergence.shapeOf(id);
  if (shape.constant) return;
  if (rawNan && !plan.holdsRawNan[id]) value.value = b.canonicalNan(value.value);
  value.value = b.convert(value.value, b.typeOf(plan.function.registers[id].type),
                          ir::isSigned(operand.type));
  value = b.reshape(value, shape);
  const bool keepWaiting = plan.divergence.isNeededAt(frontier_, id);
  if (guard || keepWaiting) value = blend(value, read(id), guard, keepWaiting);
  store(id, value);
  current_[id] = value;
  checked.erase(id);
}

void Emitter::takeCommon(std::span<const ir::RegisterId> live) {
  for (const ir::RegisterId id : live) {
    const Storage& storage = plan.frame.storage[id];
    if (storage.kind != Storage::Kind::Common) continue;
    llvm::Type* type = b.typeOf(plan.function.registers[id].type);
    store(id, b.uniform(b.CreateLoad(type, b.at(arguments.commonIn, storage.offset))));
  }
}

void Emitter::leaveCommon(std::span<const ir::RegisterId> live) {
  for (const ir::RegisterId id : live) {
    const Storage& storage = plan.frame.storage[id];
    if (storage.kind != Storage::Kind::Common) continue;
    b.CreateStore(read(id).value, b.at(arguments.commonOut, storage.offset));
  }
}

void Emitter::clear(ir::RegisterId id) {
  const Shape& shape = plan.divergence.shapeOf(id);
  if (shape.constant || plan.frame.storage[id].kind == Storage::Kind::Recomputed) return;
  Lanes zero = b.uniform(llvm::Constant::getNullValue(b.typeOf(plan.function.registers[id].type)));
  if (shape.isIndexed()) zero.extra = shape.affineIndex ? b.getInt32(0) : b.splat(b.getInt32(0));
  store(id, b.reshape(zero, shape));
}

}  // namespace ocelot::cpu
