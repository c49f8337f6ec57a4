#pragma once

#include <llvm/ADT/DenseMap.h>

#include <span>

#include "ocelot/devices/cpu/callout.h"
#include "ocelot/devices/cpu/codegen/builder.h"
#include "ocelot/devices/cpu/explanation.h"
#include "ocelot/devices/cpu/plan/plan.h"

namespace ocelot::cpu {

/// What has been checked about the addresses in a register since it was written.
struct CheckedAddress {
  ir::Space space = ir::Space::Generic;
  /// 0 if nothing has been checked.
  unsigned alignment = 0;
  /// The displacements that are known to be in bounds.
  int64_t lowest = 0;
  int64_t highest = -1;
};

/// The state of the code for one group of lanes, while its instructions are translated: the
/// registers, the mask, and the ways to call out.
class Emitter {
 public:
  /// The arguments of the function that is being made.
  struct Arguments {
    Value* block;
    Value* parameters;
    Value* group;
    Value* frame;
    /// In lockstep: the group's number in its block, as an `i64`; the common values as they were at
    /// the last barrier; and where to put those for the next.
    Value* index;
    Value* commonIn;
    Value* commonOut;
    /// Where blocks run together: `%ctaid.x`.
    Value* blockX;
  };

  /// `explanation` is null unless one is wanted.
  Emitter(const Plan& functionPlan, Builder& builder, Explanation* explanation,
          Arguments arguments);

  /// Starts a stretch of code that others can jump to. `active` is never empty.
  void beginSegment(Value* active, std::span<const ir::BlockId> frontier);
  Value* mask() const { return mask_; }

  Lanes read(ir::RegisterId id);
  /// A source, in the operand's type. With `anyNan` the reader treats all NaNs alike.
  Lanes read(const ir::Operand& operand, bool anyNan = false);
  /// Sets the active lanes for which `guard` holds, if there is one. `rawNan` says that the value
  /// may be a NaN that has yet to be made canonical.
  void write(const ir::Operand& operand, Lanes value, const Lanes* guard, bool rawNan);
  /// Gives a value to a register that can be read before it is written.
  void clear(ir::RegisterId id);

  /// Fetch and leave the common values among those that are live at a barrier.
  void takeCommon(std::span<const ir::RegisterId> live);
  void leaveCommon(std::span<const ir::RegisterId> live);

  /// Has the host execute an instruction, and returns a value for each written operand.
  Values callOut(const ir::Instruction& instruction, const analysis::Shape& result);
  /// Ends the launch with the instruction's fault unless `condition` holds.
  void require(Value* condition, const ir::Instruction& instruction);
  /// Ends the launch at a branch if its time is up.
  void watchTime(const ir::Instruction& branch);
  /// Ends the launch, and the LLVM block, with the fault of the instruction in these lanes.
  void fail(const ir::Instruction& instruction, Value* lanes);

  /// Puts a source into an array of lanes as `semantics::Operands` has them.
  void storeLanes(const ir::Operand& operand, Value* array);
  /// Takes a result from such an array: lane 0's value if `result` is affine, or else a vector.
  Value* loadLanes(const ir::Operand& operand, Value* array, const analysis::Shape& result);

  /// `Special::FrameBase`, as an `i32`.
  Value* frameBase();

  void explain(const ir::Instruction& instruction, Treatment treatment) const {
    if (explanation_) explanation_->note(instruction, treatment);
  }

  const Plan& plan;
  Builder& b;
  const Arguments arguments;
  /// Of the registers that this segment has used as addresses.
  llvm::DenseMap<ir::RegisterId, CheckedAddress> checked;
  std::vector<Site> sites;

 private:
  Lanes load(ir::RegisterId id);
  void store(ir::RegisterId id, const Lanes& value);
  Value* variable(ir::RegisterId id, unsigned part, llvm::Type* type);
  Lanes blend(const Lanes& value, const Lanes& old, const Lanes* guard, bool keepWaiting);
  Value* slot(size_t operand);
  void emitCall(llvm::Function* callee, const ir::Instruction& instruction, Value* lanes,
                bool addressOnly);

  Explanation* explanation_;
  Value* mask_ = nullptr;
  std::span<const ir::BlockId> frontier_;
  /// The registers that this segment has read or written.
  llvm::DenseMap<ir::RegisterId, Lanes> current_;
  /// Two for each register: see `Lanes`.
  std::vector<llvm::AllocaInst*> variables_;
  llvm::AllocaInst* scratch_ = nullptr;
};

}  // namespace ocelot::cpu
