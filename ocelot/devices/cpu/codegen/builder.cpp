#include "ocelot/devices/cpu/codegen/builder.h"

#include <llvm/IR/MDBuilder.h>

#include "hydrazine/bits.h"

namespace ocelot::cpu {
namespace {

using analysis::Shape;

/// 32 lanes of the widest access.
constexpr unsigned kBufferBytes = 32 * 32;
constexpr llvm::Align kBufferAlignment = llvm::Align::Constant<32>();

}  // namespace

llvm::Type* Builder::typeOf(ir::Type type) {
  if (type == ir::Type::F32) return getFloatTy();
  if (type == ir::Type::F64) return getDoubleTy();
  return getIntNTy(type == ir::Type::Pred ? 1 : 8 * ir::bytesOf(type));
}

llvm::Type* Builder::vectorOf(llvm::Type* element) const {
  return llvm::FixedVectorType::get(element, lanes);
}

llvm::Type* Builder::typeLike(Value* like, llvm::Type* element) {
  return like->getType()->getWithNewType(element);
}

llvm::Constant* Builder::constantLike(Value* like, uint64_t value) {
  return llvm::ConstantInt::get(like->getType(), value);
}

Value* Builder::splat(Value* value) {
  return value->getType()->isVectorTy() ? value : CreateVectorSplat(lanes, value);
}

llvm::Constant* Builder::steps(llvm::Type* element, int64_t stride) const {
  llvm::SmallVector<llvm::Constant*, 32> values;
  for (uint64_t lane = 0; lane < lanes; ++lane) {
    values.push_back(llvm::ConstantInt::get(element, lane * stride));
  }
  return llvm::ConstantVector::get(values);
}

Value* Builder::asBits(Value* value) {
  return CreateBitCast(value, typeLike(value, getIntNTy(value->getType()->getScalarSizeInBits())));
}

Value* Builder::convert(Value* value, llvm::Type* element, bool isSigned) {
  if (value->getType()->getScalarType() == element) return value;
  llvm::Type* bits = typeLike(value, getIntNTy(element->getScalarSizeInBits()));
  return CreateBitCast(CreateIntCast(asBits(value), bits, isSigned), typeLike(value, element));
}

Lanes Builder::varying(Value* vector) {
  const bool isPredicate = vector->getType()->isIntOrIntVectorTy(1);
  return {Shape::varying(), vector, isPredicate ? maskOf(vector) : nullptr};
}

Value* Builder::toVector(const Lanes& value) {
  const Shape& shape = value.shape;
  if (shape.isVarying() || shape.isUniform()) return splat(value.value);
  if (shape.isAffine()) {
    Value* base = asBits(value.value);
    Value* vector = CreateAdd(splat(base), steps(base->getType(), shape.stride));
    return convert(vector, value.value->getType());
  }
  Value* index =
      shape.affineIndex ? toVector({Shape::affine(shape.stride, 0), value.extra}) : value.extra;
  Value* wide = convert(index, getInt64Ty(), shape.signedIndex);
  Value* sum =
      CreateAdd(splat(asBits(value.value)), CreateMul(wide, constantLike(wide, shape.scale)));
  return convert(sum, value.value->getType());
}

Value* Builder::laneZero(const Lanes& value) {
  if (!value.shape.isIndexed()) return value.value;
  Value* index = convert(value.extra, getInt64Ty(), value.shape.signedIndex);
  return CreateAdd(asBits(value.value), CreateMul(index, getInt64(value.shape.scale)));
}

Lanes Builder::reshape(const Lanes& value, const Shape& shape) {
  Lanes result = value;
  if (shape.isVarying() && !value.shape.isVarying()) {
    result.value = toVector(value);
    result.extra = value.value->getType()->isIntegerTy(1) ? maskOf(value) : nullptr;
  } else if (shape.isIndexed() && !shape.affineIndex && value.shape.affineIndex) {
    result.extra = toVector({Shape::affine(value.shape.stride, 0), value.extra});
  }
  result.shape = shape;
  return result;
}

Lanes Builder::truncate(const Lanes& value, unsigned bits) {
  if (value.value->getType()->getScalarSizeInBits() <= bits) return value;
  const Shape shape = value.shape.truncated(bits);
  llvm::Type* narrow = getIntNTy(bits);
  if (shape.isAffine()) return {shape, convert(laneZero(value), narrow)};
  if (!value.shape.isIndexed()) return {shape, convert(value.value, narrow)};
  Value* index = convert(value.extra, narrow);
  Value* scaled = CreateMul(index, constantLike(index, value.shape.scale));
  return {shape, CreateAdd(splat(convert(value.value, narrow)), scaled)};
}

Value* Builder::allLanes() { return getInt32(hydrazine::lowBits(lanes)); }

Value* Builder::maskOf(Value* predicates) {
  if (!predicates->getType()->isVectorTy())
    return CreateSelect(predicates, allLanes(), getInt32(0));
  return CreateZExt(CreateBitCast(predicates, getIntNTy(lanes)), getInt32Ty());
}

Value* Builder::maskOf(const Lanes& predicate) {
  return predicate.shape.isVarying() ? predicate.extra : maskOf(predicate.value);
}

Value* Builder::predicatesOf(Value* mask) {
  if (features.maskRegisters) {
    return CreateBitCast(CreateTrunc(mask, getIntNTy(lanes)), vectorOf(getInt1Ty()));
  }
  // A comparison is sunk to its users, where a bit cast would cross blocks in packed bytes.
  Value* bits = CreateShl(splat(getInt32(1)), steps(getInt32Ty(), 1));
  return CreateICmpEQ(CreateAnd(splat(mask), bits), bits);
}

Value* Builder::firstLane(Value* mask) {
  if (lanes == 1) return getInt32(0);
  return CreateBinaryIntrinsic(llvm::Intrinsic::cttz, mask, getTrue());
}

Value* Builder::lastLane(Value* mask) {
  return CreateXor(CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, mask, getTrue()), 31);
}

Value* Builder::any(Value* condition, Value* mask) {
  if (!condition->getType()->isVectorTy()) return condition;
  return CreateIsNotNull(CreateAnd(maskOf(condition), mask));
}

Value* Builder::canonicalNan(Value* value) {
  Value* number = convert(value, getFloatTy());
  Value* bits = asBits(value);
  Value* mended = CreateSelect(CreateFCmpUNO(number, number), constantLike(bits, 0x7fffffff), bits);
  return CreateBitCast(mended, value->getType());
}

llvm::BasicBlock* Builder::newBlock(const llvm::Twine& name) {
  return llvm::BasicBlock::Create(Context, name, BB->getParent());
}

Values Builder::branch(Value* usual, llvm::function_ref<Values()> whenUsual,
                       llvm::function_ref<Values()> otherwise, bool otherwiseIsRare) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(usual)) {
    return known->isOne() ? whenUsual() : otherwise();
  }
  std::array<llvm::BasicBlock*, 2> arms = {newBlock(), newBlock()};
  llvm::BasicBlock* after = newBlock();
  llvm::MDBuilder weights(Context);
  CreateCondBr(
      usual, arms[0], arms[1],
      otherwiseIsRare ? weights.createLikelyBranchWeights() : weights.createBranchWeights(4, 1));
  std::array<Values, 2> results;
  for (size_t i = 0; i < arms.size(); ++i) {
    SetInsertPoint(arms[i]);
    results[i] = i == 0 ? whenUsual() : otherwise();
    arms[i] = GetInsertBlock();
    CreateBr(after);
  }
  SetInsertPoint(after);
  Values merged;
  for (size_t i = 0; i < results[0].size(); ++i) {
    llvm::PHINode* phi = CreatePHI(results[0][i]->getType(), 2);
    for (size_t arm = 0; arm < arms.size(); ++arm) phi->addIncoming(results[arm][i], arms[arm]);
    merged.push_back(phi);
  }
  return merged;
}

void Builder::forEachLane(Value* mask, llvm::function_ref<void(Value* lane)> body) {
  if (lanes == 1) return body(getInt32(0));
  llvm::BasicBlock* before = GetInsertBlock();
  llvm::BasicBlock* loop = newBlock("lane");
  llvm::BasicBlock* after = newBlock();
  CreateBr(loop);
  SetInsertPoint(loop);
  llvm::PHINode* left = CreatePHI(getInt32Ty(), 2);
  body(firstLane(left));
  Value* rest = CreateAnd(left, CreateSub(left, getInt32(1)));
  left->addIncoming(mask, before);
  left->addIncoming(rest, GetInsertBlock());
  CreateCondBr(CreateIsNotNull(rest), loop, after);
  SetInsertPoint(after);
}

Value* Builder::at(Value* pointer, uint64_t offset) {
  return offset == 0 ? pointer : CreatePtrAdd(pointer, getInt64(offset));
}

Value* Builder::loadFixed(llvm::Type* type, Value* pointer, uint64_t offset) {
  llvm::LoadInst* load = CreateLoad(type, at(pointer, offset));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(Context, {}));
  return load;
}

llvm::AllocaInst* Builder::newVariable(llvm::Type* type) {
  llvm::BasicBlock& entry = BB->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Value* Builder::buffer(unsigned number) {
  while (buffers_.size() <= number) {
    llvm::AllocaInst* memory = newVariable(llvm::ArrayType::get(getInt8Ty(), kBufferBytes));
    memory->setAlignment(kBufferAlignment);
    buffers_.push_back(memory);
  }
  return buffers_[number];
}

Value* Builder::spill(Value* vector, unsigned number) {
  CreateAlignedStore(vector, buffer(number), kBufferAlignment);
  return buffer(number);
}

Value* Builder::loadLane(llvm::Type* type, Value* buffer, Value* lane) {
  return CreateAlignedLoad(type, CreateGEP(type, buffer, CreateZExt(lane, getInt64Ty())),
                           llvm::Align(1));
}

}  // namespace ocelot::cpu
