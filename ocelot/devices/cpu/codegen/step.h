#pragma once

#include "ocelot/devices/cpu/codegen/emitter.h"

namespace ocelot::cpu {

/// One instruction while it is translated. A family of instructions takes its sources from here
/// and leaves its results here, and is written once for scalars and vectors: if the result is
/// affine, the sources are lane 0's and the same code computes lane 0's result.
class Step {
 public:
  /// `following` is the rest of the basic block.
  Step(Emitter& emitter, const ir::Instruction& translated,
       std::span<const ir::Instruction> following = {});

  ir::Opcode opcode() const { return instruction.opcode(); }
  ir::Type type(size_t index = 0) const { return instruction.type(index); }
  bool has(std::string_view word) const { return instruction.has(word); }
  const ir::Operand& operand(size_t index) const { return instruction.operands[index]; }
  size_t operandCount() const { return instruction.operands.size(); }

  /// A source as it is kept.
  Lanes lanes(size_t index);
  /// A source as a scalar or a vector, whichever the result is.
  Value* source(size_t index);
  /// The same, but a scalar whenever it is uniform.
  Value* scalarOrSource(size_t index);
  /// A scalar if it is uniform, and otherwise a vector, whatever the result is.
  Value* scalarOrVector(size_t index);

  /// Sets the next result. A scalar for a varying result is the same in all lanes.
  void define(Value* value);
  void define(const Lanes& value) { results_.push_back(value); }
  void define(const Values& values);
  /// Converts the results of some code to the types and the shape of the instruction's.
  Values fitted(Values values);
  /// The results of `usual`, or if `condition` is false those of the host.
  Values orCallOut(Value* condition, llvm::function_ref<Values()> usual);
  /// Defines the results of `usual`, or if `condition` is false calls out for them.
  void defineIf(Value* condition, llvm::function_ref<Values()> usual);
  const Lanes& result(size_t index) const { return results_[index]; }

  /// Whether anything may read the first result.
  bool isResultUsed() const { return operand(0).isRegister() && e.plan.isRead[operand(0).id]; }

  /// Writes the results to their registers.
  void commit();

  Emitter& e;
  Builder& b;
  const ir::Instruction& instruction;
  const std::span<const ir::Instruction> rest;
  /// Of the results.
  const analysis::Shape shape;

 private:
  Value* fit(Value* value);
  bool readsRaw(const ir::Operand& source) const;

  llvm::SmallVector<Lanes, 4> results_;
};

}  // namespace ocelot::cpu
