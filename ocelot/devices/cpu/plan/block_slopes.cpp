#include "ocelot/devices/cpu/plan/block_slopes.h"

#include <cmath>
#include <limits>

#include "ocelot/devices/cpu/plan/access.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;

constexpr double kSteepest = 0x1p32;

/// Guesses how much each register grows from one block to the next along x; NaN if it cannot.
class Slopes {
 public:
  explicit Slopes(const analysis::ShapeRules& rules)
      : rules_(rules), slopes_(rules.registers.size()) {}

  double of(const ir::Operand& operand) const {
    if (operand.isRegister()) return slopes_[operand.id];
    return operand.kind == ir::Operand::Kind::Special && operand.special() == ir::Special::CtaidX;
  }

  void pass(const ir::Instruction& instruction) {
    const auto& operands = instruction.operands;
    if (operands.size() < 2 || !operands[0].written || !operands[0].isRegister()) return;
    slopes_[operands[0].id] = result(instruction);
  }

 private:
  static constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

  double times(const ir::Operand& value, const ir::Operand& factor) const {
    const auto constant = rules_.source(factor).constant;
    if (of(value) == 0) return 0;
    return constant ? of(value) * static_cast<int32_t>(*constant) : kUnknown;
  }

  double result(const ir::Instruction& instruction) const {
    const auto& in = instruction.operands;
    const auto product = [&] { return times(in[1], in[2]) + times(in[2], in[1]); };
    switch (instruction.opcode()) {
      case Opcode::Mov:
      case Opcode::Cvt:
      case Opcode::Cvta:
        return of(in[1]);
      case Opcode::Add:
        return of(in[1]) + of(in[2]);
      case Opcode::Sub:
        return of(in[1]) - of(in[2]);
      case Opcode::Mul:
        return product();
      case Opcode::Mad:
        return product() + of(in[3]);
      case Opcode::Shl:
        return of(in[1]) * std::exp2(rules_.source(in[2]).constant.value_or(0));
      default:
        // A clamp, a wrap or a choice mostly passes on the source that moves.
        return of(in[1]) != 0 || in.size() == 2 ? of(in[1]) : of(in[2]);
    }
  }

  const analysis::ShapeRules& rules_;
  std::vector<double> slopes_;
};

}  // namespace

BlockSlopes::BlockSlopes(const ir::Function& function, const analysis::ShapeRules& rules) {
  Slopes registers(rules);
  for (const ir::BasicBlock& block : function.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (const auto access = Access::of(instruction); access && access->mayBeGlobal()) {
        const double slope = registers.of(*access->address);
        if (std::abs(slope) <= kSteepest) slopes_[&instruction] = static_cast<int64_t>(slope);
      }
      registers.pass(instruction);
    }
  }
}

std::optional<int64_t> BlockSlopes::of(const ir::Instruction& access) const {
  const auto found = slopes_.find(&access);
  return found == slopes_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace ocelot::cpu
