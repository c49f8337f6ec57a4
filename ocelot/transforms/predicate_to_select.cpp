#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "ocelot/ir/queries.h"
#include "ocelot/transforms/block_editor.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/flow_passes.h"

namespace ocelot::transforms {
namespace {

using ir::BlockId;
using ir::Instruction;
using ir::Opcode;
using ir::Operand;

/// The most instructions and blocks that all threads will run in place of a branch.
constexpr size_t kShortBranch = 8;

/// By register: whether each value that it holds is made and used up within one block.
std::vector<bool> findTemporaries(const ir::Function& function) {
  std::vector<bool> isTemporary(function.registers.size(), true);
  std::vector<BlockId> writtenIn(isTemporary.size(), kNoBlock);
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    const auto read = [&](ir::RegisterId id) {
      if (writtenIn[id] != block) isTemporary[id] = false;
    };
    for (const Instruction& instruction : function.blocks[block].instructions) {
      if (instruction.guard) read(instruction.guard->predicate);
      for (const Operand& operand : instruction.operands) {
        if (operand.isRegister() && (!operand.written || instruction.guard)) read(operand.id);
      }
      for (const Operand& operand : instruction.operands) {
        if (operand.isRegister() && operand.written) writtenIn[operand.id] = block;
      }
    }
  }
  for (const Operand& result : function.results) {
    if (result.isRegister()) isTemporary[result.id] = false;
  }
  return isTemporary;
}

class Converter {
 public:
  explicit Converter(ir::Function& function)
      : function_(function), editor_(function), isTemporary_(function.registers.size()) {}

  /// Each says whether it changed anything.
  bool convertGuards() {
    bool changed = false;
    for (ir::BasicBlock& block : function_.blocks) {
      for (Instruction& instruction : std::exchange(block.instructions, {})) {
        if (instruction.guard && canSelect(instruction)) {
          const ir::Guard guard = *std::exchange(instruction.guard, std::nullopt);
          appendSelecting(std::move(instruction), guard, block.instructions);
          changed = true;
        } else {
          block.instructions.push_back(std::move(instruction));
        }
      }
    }
    return changed;
  }

  bool convertBranches() {
    const size_t count = function_.blocks.size();
    isTemporary_ = findTemporaries(function_);
    isGone_.assign(count, false);
    entries_.assign(count, 0);
    entries_[0] = 1;
    for (BlockId block = 0; block < count; ++block) {
      editor_.forEachTarget(block, [&](BlockId target) { ++entries_[target]; });
    }
    // From the end, so that a branch within another goes first.
    bool changed = false;
    for (BlockId block = count; block-- > 0;) changed |= !isGone_[block] && convertBranch(block);
    if (!changed) return false;

    std::vector<BlockId> order;
    for (BlockId block = 0; block < count; ++block) {
      if (!isGone_[block]) order.push_back(block);
    }
    editor_.commit(order);
    return true;
  }

 private:
  /// The blocks that only one way out of a branch leads to, and the block after them.
  struct Arm {
    std::vector<BlockId> blocks;
    BlockId join = kNoBlock;
  };

  bool canSelect(const Instruction& instruction) const {
    // These two fault on an address that is not in shared memory.
    const Opcode opcode = instruction.opcode();
    if (!instruction.mnemonic->isPure() || opcode == Opcode::Mapa || opcode == Opcode::Getctarank) {
      return false;
    }
    return std::ranges::all_of(instruction.operands, [&](const Operand& operand) {
      if (operand.kind == Operand::Kind::Special) return !ir::isClock(operand.special());
      if (!operand.isRegister() || !operand.written) return true;
      const unsigned bits = ir::bitsOf(function_.registers[operand.id].type);
      return !operand.implicit && bits != 8 && bits != 128;
    });
  }

  bool isTemporary(ir::RegisterId id) const {
    return id >= isTemporary_.size() || isTemporary_[id];
  }

  /// Appends what has the effect of `instruction` where `guard` holds.
  void appendSelecting(Instruction instruction, ir::Guard guard, std::vector<Instruction>& output) {
    Emitter emitter(function_, output, instruction);
    std::vector<Operand>& operands = instruction.operands;
    const bool isCopy = instruction.opcode() == Opcode::Mov && operands.size() == 2 &&
                        operands[0].isRegister() && instruction.type() != ir::Type::Pred &&
                        (operands[1].isRegister() || operands[1].isImmediate());
    if (isCopy && !isTemporary(operands[0].id)) {
      return select(emitter, operands[0].id, operands[1], guard);
    }

    std::vector<std::pair<ir::RegisterId, Operand>> results;
    for (Operand& operand : operands) {
      if (!operand.isRegister() || !operand.written || isTemporary(operand.id)) continue;
      const ir::RegisterId fresh = function_.addRegister(function_.registers[operand.id].type);
      results.emplace_back(std::exchange(operand.id, fresh), Operand::reg(fresh));
    }
    output.push_back(std::move(instruction));
    std::ranges::stable_partition(
        results, [&](const auto& result) { return result.first != guard.predicate; });
    for (const auto& [target, value] : results) select(emitter, target, value, guard);
  }

  void select(Emitter& emitter, ir::RegisterId target, Operand ifSet, ir::Guard guard) const {
    const Operand result = Operand::reg(target);
    const Operand condition = Operand::reg(guard.predicate);
    Operand ifClear = result;
    if (guard.negated) std::swap(ifSet, ifClear);
    if (const ir::Type type = function_.registers[target].type; type != ir::Type::Pred) {
      emitter.emit("selp.b" + std::to_string(ir::bitsOf(type)),
                   {result, ifSet, ifClear, condition});
      return;
    }
    const Operand opposite = emitter.compute(ir::Type::Pred, "not.pred", {condition});
    const Operand set = emitter.compute(ir::Type::Pred, "and.pred", {ifSet, condition});
    const Operand clear = emitter.compute(ir::Type::Pred, "and.pred", {ifClear, opposite});
    emitter.emit("or.pred", {result, set, clear});
  }

  /// Takes what the arm holds from `budget`.
  std::optional<Arm> followArm(BlockId block, ir::RegisterId condition, size_t& budget) {
    Arm arm;
    while (entries_[block] == 1) {
      if (arm.blocks.size() == kShortBranch) return std::nullopt;
      arm.blocks.push_back(block);
      BlockId next = editor_.fallsInto(block);
      for (const Instruction& instruction : function_.blocks[block].instructions) {
        if (instruction.guard) return std::nullopt;
        if (instruction.opcode() == Opcode::Bra) {
          next = instruction.operands.front().id;
        } else if (budget-- == 0 || !canSelect(instruction) || ir::writes(instruction, condition)) {
          return std::nullopt;
        }
      }
      block = next;
    }
    arm.join = block;
    return arm;
  }

  bool convertBranch(BlockId block) {
    std::vector<Instruction>& code = function_.blocks[block].instructions;
    if (code.empty() || code.back().opcode() != Opcode::Bra || !code.back().guard) return false;
    const ir::Guard guard = *code.back().guard;
    size_t budget = kShortBranch;
    const auto passed = followArm(editor_.fallsInto(block), guard.predicate, budget);
    if (!passed) return false;
    const auto taken = followArm(code.back().operands.front().id, guard.predicate, budget);
    // Two ways back to a header may be two loops, whose lanes meet at different times.
    if (!taken || taken->join != passed->join || taken->join <= block) return false;

    code.pop_back();
    hoist(*passed, {guard.predicate, !guard.negated}, code);
    hoist(*taken, guard, code);
    editor_.fallsInto(block) = taken->join;
    --entries_[taken->join];
    return true;
  }

  void hoist(const Arm& arm, ir::Guard guard, std::vector<Instruction>& output) {
    for (const BlockId block : arm.blocks) {
      isGone_[block] = true;
      for (Instruction& instruction : function_.blocks[block].instructions) {
        if (instruction.opcode() == Opcode::Bra) continue;
        appendSelecting(std::move(instruction), guard, output);
      }
    }
  }

  ir::Function& function_;
  BlockEditor editor_;
  /// All false while guards are converted. Registers added since are temporaries.
  std::vector<bool> isTemporary_;
  /// By block.
  std::vector<bool> isGone_;
  std::vector<uint32_t> entries_;
};

}  // namespace

Preserved predicateToSelect(Unit& unit) {
  Converter converter(unit.function);
  const bool hadGuards = converter.convertGuards();
  if (converter.convertBranches()) return Preserved::Nothing;
  return hadGuards ? Preserved::ControlFlow : Preserved::Everything;
}

}  // namespace ocelot::transforms
