#include "ocelot/devices/cpu/plan/strided_loops.h"

#include <algorithm>
#include <set>

#include "ocelot/devices/cpu/plan/access.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;

/// A constant step of fewer elements stays close enough for the processor to follow.
constexpr int64_t kShortestStep = 1024;

class LoopReader {
 public:
  LoopReader(const analysis::ShapeRules& rules, const analysis::LikelyStrides& strides)
      : rules_(rules), strides_(strides) {}

  void read(const ir::Instruction& instruction) {
    const auto& operands = instruction.operands;
    if (instruction.does(ir::Synchronises)) hasBarrier_ = true;
    if (const auto access = Access::of(instruction)) {
      const int64_t stride = strideOf(*access->address);
      if (access->mayBeGlobal() && stride > 0 && access->isDense(stride)) {
        accesses.push_back(&instruction);
      }
    } else if (instruction.opcode() == Opcode::Add || instruction.opcode() == Opcode::Mad) {
      const bool takesStep = std::ranges::any_of(
          std::span(operands).subspan(1), [&](const auto& each) { return isLongStep(each); });
      if (takesStep && strideOf(operands[0]) != 0) advanced_.insert(operands[0].id);
    } else if (instruction.opcode() == Opcode::Mov || instruction.opcode() == Opcode::Cvt) {
      if (isAdvanced(operands.back())) advanced_.insert(operands[0].id);
    } else if (instruction.opcode() == Opcode::Setp) {
      if (std::ranges::any_of(operands, [&](const auto& each) { return isAdvanced(each); })) {
        tests_.insert(operands[0].id);
      }
    }
  }

  /// Whether a branch decides by a lane's index after a long step.
  bool testsIndex(const ir::Instruction& branch) const {
    return !hasBarrier_ && branch.guard && tests_.contains(branch.guard->predicate);
  }

  std::vector<const ir::Instruction*> accesses;

 private:
  int64_t strideOf(const ir::Operand& operand) const {
    return operand.isRegister() ? strides_.of(operand.id).value_or(0) : 0;
  }

  bool isLongStep(const ir::Operand& operand) const {
    const analysis::Shape shape = rules_.source(operand);
    return shape.isUniform() &&
           static_cast<int32_t>(shape.constant.value_or(kShortestStep)) >= kShortestStep;
  }

  bool isAdvanced(const ir::Operand& operand) const {
    return operand.isRegister() && !operand.written && advanced_.contains(operand.id);
  }

  const analysis::ShapeRules& rules_;
  const analysis::LikelyStrides& strides_;
  std::set<ir::RegisterId> advanced_;
  std::set<ir::RegisterId> tests_;
  bool hasBarrier_ = false;
};

/// Whether a basic block ends in a choice between staying in its loop and leaving it.
bool decidesOnExit(const ir::Function& function, const analysis::Loops& loops,
                   analysis::LoopId loop, ir::BlockId block) {
  const auto& instructions = function.blocks[block].instructions;
  return !instructions.empty() && instructions.back().opcode() == Opcode::Bra &&
         block + 1 < function.blocks.size() &&
         loops.contains(loop, instructions.back().operands.front().id) !=
             loops.contains(loop, block + 1);
}

}  // namespace

std::vector<StridedLoop> findStridedLoops(const ir::Function& function,
                                          const analysis::Loops& loops,
                                          const analysis::Divergence& divergence,
                                          const analysis::LikelyStrides& strides) {
  std::vector<StridedLoop> found;
  analysis::LoopId lastFound = analysis::kNoLoop;
  for (auto id = static_cast<analysis::LoopId>(loops.loops.size()); id-- > 0;) {
    const analysis::Loop& loop = loops.loops[id];
    if (loop.irreducible || loop.header != loop.blocks.front() || lastFound < loop.end) continue;
    LoopReader reader(divergence.rules(), strides);
    for (const ir::BlockId block : loop.blocks) {
      for (const ir::Instruction& each : function.blocks[block].instructions) reader.read(each);
    }
    const auto endsOnIndex = [&](ir::BlockId block) {
      return decidesOnExit(function, loops, id, block) &&
             reader.testsIndex(function.blocks[block].instructions.back());
    };
    if (reader.accesses.empty() || std::ranges::none_of(loop.blocks, endsOnIndex)) continue;
    found.push_back({loop.header, std::move(reader.accesses)});
    lastFound = id;
  }
  return found;
}

}  // namespace ocelot::cpu
