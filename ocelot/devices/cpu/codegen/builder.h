#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/IRBuilder.h>

#include "ocelot/analysis/shape.h"
#include "ocelot/devices/cpu/codegen/features.h"
#include "ocelot/ir/type.h"

namespace ocelot::cpu {

using llvm::Value;
using Values = llvm::SmallVector<Value*, 4>;

/// A value in all lanes, in the form that its shape calls for.
struct Lanes {
  analysis::Shape shape;
  /// Affine: lane 0's value. Indexed: the offset. Varying: a vector.
  Value* value = nullptr;
  /// Indexed: lane 0's index, or a vector of them. A varying predicate: the same as a mask.
  Value* extra = nullptr;
};

/// LLVM's builder, with what it takes to work on lanes. A *mask* is an `i32` with a bit for each
/// lane. Nothing here may make poison, since idle lanes compute too and masks combine all lanes.
class Builder : public llvm::IRBuilder<> {
 public:
  Builder(llvm::LLVMContext& context, unsigned laneCount, VectorFeatures hostFeatures)
      : IRBuilder(context), lanes(laneCount), features(hostFeatures) {}

  /// `float`, `double`, or else an integer of the same width.
  llvm::Type* typeOf(ir::Type type);
  llvm::Type* vectorOf(llvm::Type* element) const;
  /// `element`, as a vector if `like` is one.
  static llvm::Type* typeLike(Value* like, llvm::Type* element);
  static llvm::Constant* constantLike(Value* like, uint64_t value);

  /// Makes a vector of a scalar; a vector stays as it is.
  Value* splat(Value* value);
  /// `{0, stride, 2 * stride, ...}`.
  llvm::Constant* steps(llvm::Type* element, int64_t stride) const;
  Value* asBits(Value* value);
  /// Reinterprets, truncates or extends each lane.
  Value* convert(Value* value, llvm::Type* element, bool isSigned = false);

  Lanes uniform(Value* scalar) { return {analysis::Shape::uniform(), scalar}; }
  Lanes varying(Value* vector);
  Value* toVector(const Lanes& value);
  /// For an affine value, or an indexed one with an affine index.
  Value* laneZero(const Lanes& value);
  /// The same value in the form of a more general shape.
  Lanes reshape(const Lanes& value, const analysis::Shape& shape);
  Lanes truncate(const Lanes& value, unsigned bits);

  Value* allLanes();
  Value* maskOf(Value* predicates);
  Value* maskOf(const Lanes& predicate);
  Value* predicatesOf(Value* mask);
  Value* firstLane(Value* mask);
  Value* lastLane(Value* mask);
  /// Whether a scalar condition holds, or a vector one in any lane of the mask.
  Value* any(Value* condition, Value* mask);
  /// A GPU's one single-precision NaN in place of any other.
  Value* canonicalNan(Value* value);

  llvm::BasicBlock* newBlock(const llvm::Twine& name = "");
  /// Emits both arms and merges their results.
  Values branch(Value* usual, llvm::function_ref<Values()> whenUsual,
                llvm::function_ref<Values()> otherwise, bool otherwiseIsRare = true);
  /// Loops over the lanes of a mask that is not empty, in ascending order.
  void forEachLane(Value* mask, llvm::function_ref<void(Value* lane)> body);

  Value* at(Value* pointer, uint64_t offset);
  /// Loads something that does not change while a region runs.
  Value* loadFixed(llvm::Type* type, Value* pointer, uint64_t offset);
  llvm::AllocaInst* newVariable(llvm::Type* type);
  /// Stores a vector in one of a few stack buffers, so that its lanes can be read by number.
  Value* spill(Value* vector, unsigned buffer);
  Value* buffer(unsigned number);
  Value* loadLane(llvm::Type* type, Value* buffer, Value* lane);

  const unsigned lanes;
  const VectorFeatures features;

 private:
  Values buffers_;
};

}  // namespace ocelot::cpu
