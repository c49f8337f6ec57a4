#include "ocelot/devices/cpu/plan/wide_blocks.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ocelot/devices/cpu/plan/access.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;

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

bool isShared(ir::Space space) {
  return space == ir::Space::Shared || space == ir::Space::SharedCluster;
}

}  // namespace

bool formsWideRows(const ir::Function& kernel, const analysis::ShapeRules& rules,
                   const analysis::LikelyStrides& strides, uint32_t blockWidth) {
  Slopes slopes(rules);
  const auto suits = [&](const ir::Instruction& instruction) {
    if (std::ranges::any_of(instruction.mnemonic->spaces, isShared)) return false;
    const auto access = Access::of(instruction);
    if (!access) return !instruction.does(ir::ReadsMemory | ir::WritesMemory | ir::Ordered);
    if (!access->mayBeGlobal() || !access->address->isRegister()) return true;
    const auto stride = strides.of(access->address->id);
    const double slope = slopes.of(*access->address);
    return stride && access->isDense(*stride) &&
           (slope == 0 || slope == static_cast<double>(*stride) * blockWidth);
  };
  for (const ir::BasicBlock& block : kernel.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (!suits(instruction)) return false;
      slopes.pass(instruction);
    }
  }
  return true;
}

}  // namespace ocelot::cpu
