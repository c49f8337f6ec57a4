#include <optional>

#include "ocelot/analysis/definitions.h"
#include "ocelot/analysis/dominators.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

using ir::Opcode;
using ir::Operand;

bool isCopy(const ir::Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  return instruction.opcode() == Opcode::Mov && !instruction.guard && operands.size() == 2 &&
         operands[0].isRegister() && !operands[1].negated &&
         (operands[1].isRegister() || operands[1].isImmediate());
}

bool isUntyped(ir::Type type) { return type >= ir::Type::B8 && type <= ir::Type::B128; }

/// Whether PTX allows a register of type `now` where one of type `before` is read as `read`.
bool canStandIn(ir::Type now, ir::Type before, ir::Type read) {
  if (ir::bitsOf(now) != ir::bitsOf(before)) return false;
  if (now == before || now == read || isUntyped(now)) return true;
  if (isUntyped(read)) return ir::bitsOf(read) == ir::bitsOf(now);
  return !ir::isFloat(now) && !ir::isFloat(read);
}

/// ptxas wants one type in a vector, and for some instructions refuses a float as untyped bits.
bool canAlwaysStandIn(ir::Type now, ir::Type before, const Operand& operand) {
  return now == before || isUntyped(now) || (now == operand.type && !operand.listed);
}

/// The instructions through which addresses are computed.
bool takesImmediate(const ir::Instruction& instruction, const Operand& operand) {
  const Opcode opcode = instruction.opcode();
  if (opcode == Opcode::Mov) return instruction.operands.size() == 2 && !operand.negated;
  const bool isArithmetic = opcode == Opcode::Add || opcode == Opcode::Sub ||
                            opcode == Opcode::Mul || opcode == Opcode::And ||
                            opcode == Opcode::Or || opcode == Opcode::Shl;
  return isArithmetic && operand.position == 2 && !operand.implicit &&
         operand.type != ir::Type::Pred && !ir::isFloat(operand.type);
}

/// Visits blocks with their dominators first. A copy holds for the rest of its block until either
/// register is written again. If neither ever is, it holds in every block that it dominates.
class Propagator {
 public:
  Propagator(Unit& unit, bool isStrict)
      : unit_(unit),
        isStrict_(isStrict),
        registers_(unit.function.registers),
        dominators_(unit.analyses.get<analysis::Dominators>()),
        definitions_(unit.analyses.get<analysis::Definitions>()),
        copies_(registers_.size()),
        writes_(registers_.size()) {}

  Preserved run() {
    for (const ir::BlockId block : unit_.analyses.get<analysis::ControlFlow>().reversePostOrder) {
      block_ = block;
      for (ir::Instruction& instruction : unit_.function.blocks[block].instructions) {
        rewriteSources(instruction);
        noteResults(instruction);
      }
    }
    return changed_ ? Preserved::ControlFlow : Preserved::Everything;
  }

 private:
  struct Copy {
    Operand source;
    ir::BlockId block;
    /// `writes_` of the source when the copy was made.
    uint32_t sourceWrites;
    bool permanent;
  };

  const Operand* sourceOf(ir::RegisterId id) const {
    const std::optional<Copy>& copy = copies_[id];
    if (!copy) return nullptr;
    const bool holds = copy->permanent
                           ? dominators_.dominates(copy->block, block_)
                           : copy->block == block_ && writesTo(copy->source) == copy->sourceWrites;
    return holds ? &copy->source : nullptr;
  }

  uint32_t writesTo(const Operand& source) const {
    return source.isRegister() ? writes_[source.id] : 0;
  }

  bool isSettled(const Operand& source) const {
    return source.isImmediate() ||
           (definitions_.isSingle(source.id) && writes_[source.id] == 1 &&
            dominators_.dominates(definitions_.only[source.id].block, block_));
  }

  bool fits(ir::RegisterId id, const Operand& operand) const {
    const ir::Type now = registers_[id].type;
    const ir::Type before = registers_[operand.id].type;
    return canStandIn(now, before, operand.type) &&
           (!isStrict_ || canAlwaysStandIn(now, before, operand));
  }

  void rewriteSources(ir::Instruction& instruction) {
    if (instruction.guard) {
      const Operand* source = sourceOf(instruction.guard->predicate);
      if (source != nullptr && source->isRegister()) {
        instruction.guard->predicate = source->id;
        changed_ = true;
      }
    }
    for (Operand& operand : instruction.operands) {
      if (!operand.isRegister() || operand.written) continue;
      const Operand* source = sourceOf(operand.id);
      if (source == nullptr) continue;
      if (source->isImmediate() && takesImmediate(instruction, operand)) {
        operand.kind = Operand::Kind::Immediate;
        operand.id = 0;
        operand.value = source->value;
        changed_ = true;
      } else if (source->isRegister() && fits(source->id, operand)) {
        operand.id = source->id;
        changed_ = true;
      }
    }
  }

  void noteResults(const ir::Instruction& instruction) {
    std::optional<Copy> copy;
    if (isCopy(instruction)) {
      const Operand& source = instruction.operands[1];
      const bool permanent = definitions_.isSingle(instruction.operands[0].id) && isSettled(source);
      copy = {source, block_, writesTo(source), permanent};
    }
    for (const Operand& result : instruction.operands) {
      if (!result.isRegister() || !result.written) continue;
      ++writes_[result.id];
      copies_[result.id] = copy;
    }
  }

  Unit& unit_;
  bool isStrict_;
  const std::vector<ir::Register>& registers_;
  const analysis::Dominators& dominators_;
  const analysis::Definitions& definitions_;
  /// By register: its latest write, if that was a copy, and how many writes have been visited.
  std::vector<std::optional<Copy>> copies_;
  std::vector<uint32_t> writes_;
  ir::BlockId block_ = 0;
  bool changed_ = false;
};

}  // namespace

Preserved propagateCopies(Unit& unit) { return Propagator(unit, false).run(); }

Preserved propagateCopiesStrictly(Unit& unit) { return Propagator(unit, true).run(); }

}  // namespace ocelot::transforms
