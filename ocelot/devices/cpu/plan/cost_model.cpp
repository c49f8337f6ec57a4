#include "ocelot/devices/cpu/plan/cost_model.h"

#include <algorithm>
#include <cmath>

#include "ocelot/analysis/divergence.h"
#include "ocelot/analysis/likely_strides.h"
#include "ocelot/analysis/loops.h"
#include "ocelot/devices/cpu/plan/access.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;

/// Rough cycles for one thread on its own, and for a whole group of 16 lanes.
struct Cost {
  double thread;
  double group;
};

constexpr double kLanes = 16;
constexpr Cost kUniform = {0.3, 0.3};
constexpr Cost kArithmetic = {0.4, 1};
constexpr Cost kSlowArithmetic = {5, 14};
constexpr Cost kRegularAccess = {0.8, 2.5};
/// A thread on its own uses one element of the cache line, and is far away in its next turn.
constexpr Cost kCoalescedAccess = {6, 6};
constexpr Cost kIrregularAccess = {0.8, 36};
constexpr Cost kCallToHost = {80, 120};
/// Starting a thread, or resuming it after a barrier.
constexpr Cost kStart = {5, 8};

/// How often a loop is taken to go round, and how many lanes are taken to be idle if it diverges.
constexpr double kTurns = 8;
constexpr unsigned kDeepestLoop = 4;
constexpr double kDivergenceFactor = 1.5;
/// Vectors lose less when the estimate is wrong.
constexpr double kMargin = 1.3;

Cost costOfAccess(const Access& access, const analysis::LikelyStrides& strides) {
  const auto stride = access.address->isRegister() ? strides.of(access.address->id) : 0;
  if (stride == 0) return kRegularAccess;
  if (!stride || !access.isDense(*stride) || access.isAtomic()) return kIrregularAccess;
  return access.space == ir::Space::Global ? kCoalescedAccess : kRegularAccess;
}

/// An approximation of what the code generator has no code of its own for.
bool callsHost(const ir::Instruction& instruction) {
  const auto isNarrowFloat = [](ir::Type type) {
    return ir::isFloat(type) && type != ir::Type::F32 && type != ir::Type::F64;
  };
  return instruction.does(ir::ReadsMemory | ir::WritesMemory | ir::Ordered) ||
         instruction.opcode() >= Opcode::Vadd || instruction.has("rz") || instruction.has("rp") ||
         std::ranges::any_of(instruction.mnemonic->types, isNarrowFloat);
}

Cost costOf(const ir::Instruction& instruction, const analysis::ShapeRules& rules,
            const analysis::LikelyStrides& strides) {
  if (instruction.does(ir::Synchronises)) return kStart;
  if (instruction.does(ir::Terminates)) return kArithmetic;
  const Opcode opcode = instruction.opcode();
  if (const auto access = Access::of(instruction)) return costOfAccess(*access, strides);
  if (callsHost(instruction)) return kCallToHost;
  if (opcode == Opcode::Div || opcode == Opcode::Rem ||
      (opcode >= Opcode::Rcp && opcode <= Opcode::Tanh)) {
    return kSlowArithmetic;
  }
  return rules.result(instruction).isVarying() ? kArithmetic : kUniform;
}

}  // namespace

unsigned chooseLanes(const ir::Function& kernel, const analysis::LaneLayout& layout) {
  const analysis::ControlFlow flow(kernel);
  const analysis::Liveness liveness(kernel, flow);
  const analysis::Divergence divergence(kernel, flow, liveness, layout);
  const analysis::LikelyStrides strides(kernel, divergence.rules(), layout);
  const analysis::Loops loops(flow);

  Cost total = kStart;
  for (ir::BlockId block = 0; block < kernel.blocks.size(); ++block) {
    const analysis::LoopId loop = loops.innermost[block];
    const unsigned depth = loop == analysis::kNoLoop ? 0 : loops.loops[loop].depth;
    const double runs = std::pow(kTurns, std::min(depth, kDeepestLoop));
    const bool diverges = depth > 0 && !divergence.frontiers().at(block).empty();
    for (const ir::Instruction& instruction : kernel.blocks[block].instructions) {
      const Cost cost = costOf(instruction, divergence.rules(), strides);
      total.thread += runs * cost.thread;
      total.group += runs * cost.group * (diverges ? kDivergenceFactor : 1);
    }
  }
  return total.thread * kMargin < total.group / kLanes ? 1 : 16;
}

}  // namespace ocelot::cpu
