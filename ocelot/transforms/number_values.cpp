#include <algorithm>
#include <array>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <numeric>
#include <optional>
#include <utility>

#include "ocelot/analysis/dominators.h"
#include "ocelot/analysis/live_ranges.h"
#include "ocelot/analysis/values.h"
#include "ocelot/ir/queries.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/scalar_passes.h"

namespace ocelot::transforms {
namespace {

using analysis::ValueId;
using analysis::Values;
using ir::Opcode;
using ir::Operand;
using Kind = ir::Operand::Kind;

/// A thread can be moved to another warp slot or multiprocessor, and counters run on.
bool canChange(const Operand& operand) {
  if (operand.kind != Kind::Special) return false;
  const ir::Special special = operand.special();
  return ir::isClock(special) || special == ir::Special::WarpId || special == ir::Special::SmId ||
         (special >= ir::Special::Pm0 && special <= ir::Special::Pm7Wide);
}

/// Not in floating point, where the order of the operands decides between two NaNs.
bool commutes(const ir::Instruction& instruction) {
  using enum Opcode;
  constexpr std::array kOpcodes = {Add, Mul, Mad, Min, Max, And, Or, Xor};
  return std::ranges::count(kOpcodes, instruction.opcode()) != 0 &&
         !ir::isFloat(instruction.type());
}

bool isMove(const ir::Instruction& instruction, Kind source) {
  const std::vector<Operand>& operands = instruction.operands;
  return instruction.opcode() == Opcode::Mov && operands.size() == 2 &&
         operands[1].kind == source && !operands[1].negated;
}

/// Visits the steps with their dominators first, and gives equal values one number.
class Numberer {
 public:
  explicit Numberer(Unit& unit)
      : function_(unit.function),
        values_(unit.analyses.get<Values>()),
        dominators_(unit.analyses.get<analysis::Dominators>()),
        ranges_(unit.analyses.get<analysis::LiveRanges>()),
        numbers_(values_.sources.size()),
        holders_(numbers_.size()),
        latest_(function_.registers.size()) {
    std::iota(numbers_.begin(), numbers_.end(), 0);
  }

  Preserved run() {
    for (const Values::Step& step : values_.steps) visit(step);
    return changed_ ? Preserved::ControlFlow : Preserved::Everything;
  }

 private:
  /// The mnemonic with the width of the result, and then each source.
  using Expression = std::vector<std::array<uint64_t, 3>>;

  /// A register into which a number was computed.
  struct Holder {
    ir::RegisterId reg;
    ValueId value;
    ir::BlockId block;
  };

  /// Constant memory and a kernel's parameters stay as they are during a launch.
  bool loadsConstant(const ir::Instruction& instruction) const {
    if (instruction.opcode() != Opcode::Ld) return false;
    const ir::Space space = instruction.mnemonic->space();
    return space == ir::Space::Const ||
           (space == ir::Space::Param &&
            ir::namesKernelParameter(function_, *addressOperand(instruction)));
  }

  /// Whether an instruction has one result, which depends on its operands alone.
  bool isRepeatable(const ir::Instruction& instruction) const {
    const std::vector<Operand>& operands = instruction.operands;
    const auto isObstacle = [](const Operand& operand) {
      return operand.written || operand.implicit || canChange(operand);
    };
    return (instruction.mnemonic->isPure() || loadsConstant(instruction)) && !operands.empty() &&
           operands[0].isRegister() && operands[0].written && operands[0].selector[0] == 0 &&
           canMove(function_.registers[operands[0].id].type) &&
           std::none_of(operands.begin() + 1, operands.end(), isObstacle);
  }

  Expression expressionOf(const ir::Instruction& instruction,
                          std::span<const Values::Access> accesses) const {
    const std::vector<Operand>& operands = instruction.operands;
    Expression expression = {{std::bit_cast<uintptr_t>(instruction.mnemonic),
                              ir::bitsOf(function_.registers[operands[0].id].type)}};
    for (size_t i = 1; i < operands.size(); ++i) {
      const Operand& source = operands[i];
      const uint64_t id = source.isRegister() ? numbers_[accesses[i].read] : source.id;
      expression.push_back({id << 16 | static_cast<unsigned>(source.kind) << 1 | source.negated,
                            static_cast<uint64_t>(source.value),
                            std::bit_cast<uint64_t>(source.selector)});
    }
    if (commutes(instruction) && expression[2] < expression[1]) {
      std::swap(expression[1], expression[2]);
    }
    return expression;
  }

  bool isAvailable(const Holder& holder, ir::BlockId block) const {
    return ranges_.isSettled(holder.reg)
               ? dominators_.dominates(holder.block, block)
               : holder.block == block && latest_[holder.reg] == holder.value;
  }

  void visit(const Values::Step& step) {
    ir::Instruction& instruction = function_.blocks[step.block].instructions[step.index];
    const auto accesses = values_.accessesOf(step, instruction);
    const std::optional<ir::RegisterId> earlier =
        isRepeatable(instruction) ? number(instruction, accesses, step.block) : std::nullopt;
    for (size_t i = 0; i < accesses.size(); ++i) {
      if (accesses[i].written == analysis::kNoValue) continue;
      latest_[instruction.operands[i].id] = accesses[i].written;
    }
    if (!earlier) return;
    std::vector<ir::Instruction> move;
    Emitter(function_, move, instruction).move(instruction.operands[0].id, Operand::reg(*earlier));
    move.front().guard = instruction.guard;
    instruction = std::move(move.front());
    changed_ = true;
  }

  /// Numbers the result, and returns a register that holds it already if a `mov` would be cheaper.
  std::optional<ir::RegisterId> number(const ir::Instruction& instruction,
                                       std::span<const Values::Access> accesses,
                                       ir::BlockId block) {
    const ValueId result = accesses[0].written;
    const bool isCopy = isMove(instruction, Kind::Register);
    if (instruction.guard) {
      const auto known = expressions_.find(expressionOf(instruction, accesses));
      if (known == expressions_.end() || isMove(instruction, Kind::Immediate)) return std::nullopt;
      return holderOf(known->second, block);
    }
    const ValueId number =
        isCopy ? numbers_[accesses[1].read]
               : expressions_.emplace(expressionOf(instruction, accesses), result).first->second;
    numbers_[result] = number;
    const std::optional<ir::RegisterId> earlier = holderOf(number, block);
    if (!earlier) holders_[number] = {instruction.operands[0].id, result, block};
    return isCopy || isMove(instruction, Kind::Immediate) ? std::nullopt : earlier;
  }

  std::optional<ir::RegisterId> holderOf(ValueId number, ir::BlockId block) const {
    const std::optional<Holder>& holder = holders_[number];
    return holder && isAvailable(*holder, block) ? std::optional(holder->reg) : std::nullopt;
  }

  ir::Function& function_;
  const Values& values_;
  const analysis::Dominators& dominators_;
  const analysis::LiveRanges& ranges_;
  /// By value: the first value that is known to equal it.
  std::vector<ValueId> numbers_;
  /// By number.
  std::vector<std::optional<Holder>> holders_;
  /// By register: the last value written to it in the order of the visit.
  std::vector<ValueId> latest_;
  boost::unordered_flat_map<Expression, ValueId> expressions_;
  bool changed_ = false;
};

}  // namespace

Preserved numberValues(Unit& unit) { return Numberer(unit).run(); }

}  // namespace ocelot::transforms
