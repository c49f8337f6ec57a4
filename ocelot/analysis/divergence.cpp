#include "ocelot/analysis/divergence.h"

#include <algorithm>

#include "ocelot/ir/queries.h"

namespace ocelot::analysis {
namespace {

/// Of the `.param` variables only a kernel's parameters are the same for all threads. Binding makes
/// the others local, but passes and tools see a function before that.
bool loadsOwnParameter(const ir::Function& function, const ir::Instruction& instruction) {
  if (instruction.opcode() != ir::Opcode::Ld || instruction.mnemonic->space() != ir::Space::Param) {
    return false;
  }
  const ir::Operand& address = instruction.at(1).front();
  return !function.isKernel || (address.kind == ir::Operand::Kind::Variable &&
                                !ir::namesKernelParameter(function, address));
}

/// Marks the registers that receive arguments, and the results of calls.
void markPassedValues(const ir::Function& function, std::vector<Shape>& registers) {
  const auto mark = [&](std::span<const ir::Operand> operands) {
    for (const ir::Operand& operand : operands) {
      if (operand.isRegister()) registers[operand.id] = Shape::varying();
    }
  };
  if (!function.isKernel) mark(function.parameters);
  for (const ir::BasicBlock& block : function.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (loadsOwnParameter(function, instruction)) mark(instruction.at(0));
    }
  }
}

}  // namespace

Divergence::Divergence(const ir::Function& function, const ControlFlow& flow,
                       const Liveness& liveness, const LaneLayout& layout)
    : liveness_(liveness), rules_(function, layout), frontiers_(function, flow) {
  solve(function);
  rules_.forecast = rules_.registers;
  solve(function);
}

void Divergence::solve(const ir::Function& function) {
  std::ranges::fill(rules_.registers, Shape{});
  markPassedValues(function, rules_.registers);

  const auto sweep = [&] {
    for (bool changed = true; changed;) {
      changed = false;
      for (ir::BlockId id = 0; id < function.blocks.size(); ++id) {
        changed |= visit(function.blocks[id], id);
      }
    }
  };
  sweep();
  // What is left is never written, or only from such registers. Any value will do for those that
  // are read first, and that defines the others.
  const auto define = [&](ir::RegisterId id) {
    if (rules_.registers[id].kind == Shape::Kind::Undefined)
      rules_.registers[id] = Shape::uniform();
  };
  hydrazine::forEachMember(liveness_.liveIn.front(), define);
  sweep();
  for (ir::RegisterId id = 0; id < function.registers.size(); ++id) define(id);
}

bool Divergence::isNeededAt(std::span<const ir::BlockId> frontier, ir::RegisterId id) const {
  return std::ranges::any_of(frontier,
                             [&](ir::BlockId block) { return liveness_.liveIn[block][id]; });
}

bool Divergence::variesByLane(ir::RegisterId id) const {
  const Shape& shape = rules_.registers[id];
  return shape.kind != Shape::Kind::Undefined && !shape.isUniform();
}

/// Returns whether anything changed.
bool Divergence::visit(const ir::BasicBlock& block, ir::BlockId id) {
  bool changed = false;
  std::span<const ir::BlockId> frontier = frontiers_.at(id);
  for (const ir::Instruction& instruction : block.instructions) {
    const bool someLanes = instruction.guard && variesByLane(instruction.guard->predicate);
    if (instruction.does(ir::Synchronises) && !instruction.guard) frontier = {};
    if (instruction.does(ir::Terminates)) {
      const bool byIndex = instruction.opcode() == ir::Opcode::Brx &&
                           instruction.operands.front().isRegister() &&
                           variesByLane(instruction.operands.front().id);
      if (someLanes || byIndex) changed |= frontiers_.diverge(id);
      continue;
    }
    if (instruction.operands.empty() || !instruction.operands.front().written) continue;

    const Shape result = rules_.result(instruction);
    if (result.kind == Shape::Kind::Undefined) continue;
    for (const ir::Operand& operand : instruction.operands) {
      if (!operand.written || !operand.isRegister()) continue;
      Shape& shape = rules_.registers[operand.id];
      const bool blends = someLanes || isNeededAt(frontier, operand.id);
      const Shape joined =
          join(shape, blends ? Shape::varying(result.zeroBitsInAllLanes()) : result);
      changed |= joined != shape;
      shape = joined;
    }
  }
  return changed;
}

}  // namespace ocelot::analysis
