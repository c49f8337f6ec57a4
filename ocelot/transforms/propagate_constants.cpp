#include <algorithm>
#include <array>
#include <utility>

#include "ocelot/transforms/block_editor.h"
#include "ocelot/transforms/constant_values.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/scalar_passes.h"

namespace ocelot::transforms {
namespace {

using ir::Opcode;
using ir::Operand;
using ir::Type;

/// Where ptxas takes any constant. Elsewhere it may want a register, or limit the range.
bool takesImmediate(const ir::Instruction& instruction, const Operand& operand, uint64_t bits) {
  using enum Opcode;
  constexpr std::array kOpcodes = {Add, Sub, Mul, Mad, Fma,  Div,  Rem, Min,  Max, And,
                                   Or,  Xor, Shl, Shr, Setp, Selp, St,  Atom, Red};
  constexpr std::array kTypes = {Type::B16, Type::B32, Type::B64, Type::U16, Type::U32, Type::U64,
                                 Type::S16, Type::S32, Type::S64, Type::F32, Type::F64};
  const Opcode opcode = instruction.opcode();
  const bool dividesByZero = (opcode == Div || opcode == Rem) && bits == 0;
  return std::ranges::count(kOpcodes, opcode) != 0 &&
         std::ranges::count(kTypes, operand.type) != 0 &&
         std::ranges::count(kTypes, instruction.type()) != 0 && !operand.listed && !dividesByZero &&
         !instruction.has("L2::cache_hint") && !instruction.has("async");
}

/// The operand that an instruction gives back unchanged, if the other is neutral.
std::optional<size_t> passedOn(const ir::Instruction& instruction,
                               const std::vector<std::optional<uint64_t>>& bits) {
  const Opcode opcode = instruction.opcode();
  if (opcode == Opcode::Selp && bits[3]) return *bits[3] != 0 ? 1 : 2;
  if (bits.size() != 3 || ir::isFloat(instruction.type())) return std::nullopt;
  const bool isSum = opcode == Opcode::Add || opcode == Opcode::Or || opcode == Opcode::Xor;
  const bool hasUnit = (opcode == Opcode::Mul && instruction.has("lo")) ||
                       (opcode == Opcode::And && instruction.type() == Type::Pred);
  const bool commutes = isSum || hasUnit;
  if (!commutes && opcode != Opcode::Sub && opcode != Opcode::Shl && opcode != Opcode::Shr) {
    return std::nullopt;
  }
  const uint64_t neutral = hasUnit ? 1 : 0;
  if (bits[2] == neutral) return 1;
  return commutes && bits[1] == neutral ? std::optional(2) : std::nullopt;
}

class Rewriter {
 public:
  Rewriter(Unit& unit, Evaluator evaluate)
      : function_(unit.function),
        values_(unit.analyses.get<analysis::Values>()),
        constants_(unit, evaluate) {}

  Preserved run() {
    std::vector<ir::BlockId> reached;
    for (ir::BlockId block = 0; block < function_.blocks.size(); ++block) {
      if (!constants_.isReached(block)) continue;
      reached.push_back(block);
      std::vector<ir::Instruction>& code = function_.blocks[block].instructions;
      std::vector<ir::Instruction> output;
      for (uint32_t i = 0; i < code.size(); ++i) {
        rewrite(values_.firstStep[block] + i, code[i], output);
      }
      code = std::move(output);
    }
    if (reached.size() == function_.blocks.size()) return preserved_;
    BlockEditor(function_).commit(reached);
    return Preserved::Nothing;
  }

 private:
  void noteChange(const ir::Instruction& instruction) {
    preserved_ = std::min(
        preserved_, instruction.does(ir::Terminates) ? Preserved::Nothing : Preserved::ControlFlow);
  }

  void rewrite(uint32_t step, ir::Instruction& instruction, std::vector<ir::Instruction>& output) {
    const std::optional<bool> runs = constants_.guardOf(step);
    if (instruction.guard && runs) {
      noteChange(instruction);
      if (!*runs) return;
      instruction.guard.reset();
    }
    std::vector<std::optional<uint64_t>> bits;
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      bits.push_back(constants_.operandOf(step, i));
    }

    Emitter emitter(function_, output, instruction);
    if (const auto target =
            instruction.opcode() == Opcode::Brx ? constants_.onlyTarget(step) : std::nullopt) {
      emitter.emit("bra", {Operand::label(*target)}).guard = instruction.guard;
    } else if (isFoldable(instruction, bits)) {
      for (size_t i = 0; i < bits.size(); ++i) {
        const Operand& result = instruction.operands[i];
        if (!result.written || !result.isRegister()) continue;
        emitter.move(result.id, Operand::immediate(*bits[i])).guard = instruction.guard;
      }
    } else if (const auto source = passedOn(instruction, bits);
               source && instruction.operands[0].isRegister()) {
      emitter.move(instruction.operands[0].id, instruction.operands[*source]).guard =
          instruction.guard;
    } else {
      useImmediates(instruction, bits);
      return output.push_back(std::move(instruction));
    }
    noteChange(instruction);
  }

  /// Whether moves of constants can take an instruction's place, and it is not one already.
  bool isFoldable(const ir::Instruction& instruction,
                  const std::vector<std::optional<uint64_t>>& bits) const {
    const std::vector<Operand>& operands = instruction.operands;
    if (!instruction.mnemonic->isPure() || (instruction.opcode() == Opcode::Mov &&
                                            operands.size() == 2 && operands[1].isImmediate())) {
      return false;
    }
    for (size_t i = 0; i < operands.size(); ++i) {
      const Operand& result = operands[i];
      if (!result.written || !result.isRegister()) continue;
      const bool changesGuard = instruction.guard && instruction.guard->predicate == result.id;
      if (!bits[i] || result.implicit || changesGuard ||
          !canMove(function_.registers[result.id].type)) {
        return false;
      }
    }
    return true;
  }

  void useImmediates(ir::Instruction& instruction,
                     const std::vector<std::optional<uint64_t>>& bits) {
    for (size_t i = 0; i < bits.size(); ++i) {
      Operand& operand = instruction.operands[i];
      if (!operand.isRegister() || operand.written || !bits[i] ||
          !takesImmediate(instruction, operand, *bits[i])) {
        continue;
      }
      operand.kind = Operand::Kind::Immediate;
      operand.id = 0;
      operand.value = static_cast<int64_t>(*bits[i]);
      noteChange(instruction);
    }
  }

  ir::Function& function_;
  const analysis::Values& values_;
  const ConstantValues constants_;
  Preserved preserved_ = Preserved::Everything;
};

}  // namespace

Pass propagateConstants(Evaluator evaluate) {
  return [evaluate](Unit& unit) { return Rewriter(unit, evaluate).run(); };
}

}  // namespace ocelot::transforms
