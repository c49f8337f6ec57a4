// All costs are rough counts of cycles, for one group of lanes.

#include "ocelot/devices/cpu/plan/cost_model.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "ocelot/analysis/definitions.h"
#include "ocelot/analysis/divergence.h"
#include "ocelot/analysis/likely_strides.h"
#include "ocelot/analysis/loops.h"
#include "ocelot/devices/cpu/plan/access.h"
#include "ocelot/devices/cpu/plan/variant.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::cpu {
namespace {

using executive::Dim3;
using executive::Grouping;
using ir::Opcode;

/// One cache line of floats. With 8 lanes the units often wait for results; 32 waste more on
/// divergence and take half as long again to compile.
constexpr unsigned kUsualLanes = 16;
constexpr unsigned kNarrowLanes = 8;
/// Narrow groups are usual where they are this much fuller.
constexpr double kFullerIfNarrow = 1.25;

/// A cost that is the same for any number of lanes, one for each vector register that the lanes
/// fill, and one for each lane.
struct Cost {
  double fixed = 0;
  double perRegister = 0;
  double perLane = 0;
};

constexpr Cost kScalar = {.fixed = 0.3};
constexpr Cost kSlowScalar = {.fixed = 5};
constexpr Cost kArithmetic = {.perRegister = 0.4};
constexpr Cost kSlowArithmetic = {.perRegister = 4};
constexpr Cost kDivergentBranch = {.fixed = 2.5, .perRegister = 0.3};
/// One that depends on data, and is often mispredicted.
constexpr Cost kRandomBranch = {.fixed = 14, .perRegister = 0.3};
constexpr Cost kUniformAccess = {.fixed = 0.6};
constexpr Cost kDenseAccess = {.perRegister = 0.7};
constexpr Cost kGuessedAccess = {.fixed = 2, .perRegister = 1.3};
constexpr Cost kGather = {.fixed = 5, .perLane = 1.2};
constexpr Cost kScatter = {.fixed = 5, .perLane = 1.8};
constexpr Cost kCallToHost = {.fixed = 80, .perLane = 3};
/// Starting a group, or resuming it after a barrier.
constexpr Cost kStart = {.fixed = 3};
/// A cache line that a loop fetches, of which a narrow group uses only a part.
constexpr double kLineCycles = 6;
constexpr double kLineBytes = 64;

/// How often a loop is taken to go round.
constexpr double kTurns = 12;
constexpr unsigned kDeepestLoop = 4;
/// The share of lanes that idle in divergent code, for each doubling of their number.
constexpr double kIdlePerDoubling = 0.15;
/// How much less full the lanes are after a test such as `if (flags[i] == wanted)`.
constexpr double kSparseness = 2;
/// Registers for what lives only within a basic block, counted in values.
constexpr unsigned kTemporaries = 3;

/// Another grouping must be this much faster than the usual one, since the estimates are rough.
constexpr double kMargin = 1.2;
/// Larger kernels take too long to analyse several times, and to compile for more lanes.
constexpr size_t kLargestToWiden = 600;
constexpr size_t kLargestToNarrow = 3000;

/// The share of lanes that hold a thread.
double occupancy(uint32_t row, unsigned lanes) {
  const uint32_t groups = (row + lanes - 1) / lanes;
  return static_cast<double>(row) / (groups * lanes);
}

bool isSlow(Opcode opcode) {
  return opcode == Opcode::Div || opcode == Opcode::Rem ||
         (opcode >= Opcode::Rcp && opcode <= Opcode::Tanh);
}

double latencyOf(const ir::Instruction& instruction) {
  if (isSlow(instruction.opcode())) return 14;
  if (instruction.does(ir::ReadsMemory)) return 8;
  if (instruction.opcode() == Opcode::Mov) return 0;
  return std::ranges::any_of(instruction.mnemonic->types, ir::isFloat) ? 4 : 1;
}

/// What does not depend on the grouping.
struct Code {
  explicit Code(const ir::Function& kernel)
      : function(kernel),
        flow(kernel),
        liveness(kernel, flow),
        loops(flow),
        definitions(kernel),
        isWrittenInLoop(kernel.registers.size()) {
    for (ir::BlockId block = 0; block < kernel.blocks.size(); ++block) {
      if (loops.innermost[block] == analysis::kNoLoop) continue;
      for (const ir::Instruction& instruction : kernel.blocks[block].instructions) {
        for (const ir::Operand& operand : instruction.operands) {
          if (operand.written && operand.isRegister()) isWrittenInLoop[operand.id] = true;
        }
      }
    }
  }

  /// The comparison on which a basic block's branch depends, or null.
  const ir::Instruction* testOf(ir::BlockId block) const {
    const auto& instructions = function.blocks[block].instructions;
    if (instructions.empty() || !instructions.back().guard) return nullptr;
    const ir::Instruction* test =
        definitions.only[instructions.back().guard->predicate].instruction;
    return test && test->opcode() == Opcode::Setp ? test : nullptr;
  }

  /// Whether its branch picks the threads that have loaded a certain value.
  bool picksByValue(ir::BlockId block) const {
    const ir::Instruction* test = testOf(block);
    return test && (test->has("eq") || test->has("ne")) &&
           std::ranges::any_of(test->operands, [&](const ir::Operand& operand) {
             const auto* maker =
                 operand.isRegister() ? definitions.only[operand.id].instruction : nullptr;
             return maker && maker->opcode() == Opcode::Ld &&
                    maker->mnemonic->space() != ir::Space::Param;
           });
  }

  /// The least time for a turn of a loop: the longest way from a value to its next.
  double recurrenceOf(const analysis::Loop& loop) const {
    double longest = 0;
    hydrazine::forEachMember(liveness.liveIn[loop.header], [&](ir::RegisterId carried) {
      longest = std::max(longest, delayOf(loop, carried));
    });
    return longest;
  }

  double delayOf(const analysis::Loop& loop, ir::RegisterId carried) const {
    std::unordered_map<ir::RegisterId, double> ready = {{carried, 0}};
    for (const ir::BlockId block : loop.blocks) {
      for (const ir::Instruction& instruction : function.blocks[block].instructions) {
        double start = -1;
        for (const ir::Operand& operand : instruction.operands) {
          if (!operand.isRegister() || operand.written || !ready.contains(operand.id)) continue;
          start = std::max(start, ready[operand.id]);
        }
        if (start < 0 || !instruction.operands.front().written) continue;
        ready[instruction.operands.front().id] = start + latencyOf(instruction);
      }
    }
    return ready[carried];
  }

  const ir::Function& function;
  const analysis::ControlFlow flow;
  const analysis::Liveness liveness;
  const analysis::Loops loops;
  const analysis::Definitions definitions;
  /// By register.
  std::vector<bool> isWrittenInLoop;
  /// By loop; 0 where it is not known.
  std::vector<double> recurrences;
};

class Estimate {
 public:
  Estimate(const Code& code, const analysis::LaneLayout& layout, VectorUnit unit)
      : code_(code),
        lanes_(layout.lanes),
        unit_(unit),
        occupancy_(occupancy(
            (*layout.block)[0] * (layout.byRow ? 1 : (*layout.block)[1] * (*layout.block)[2]),
            lanes_)),
        divergence_(code.function, code.flow, code.liveness, layout),
        strides_(code.function, divergence_.rules(), layout) {}

  /// `usual` shows which accesses are neighbours, and which branches depend on the thread.
  double perThread(const Estimate& usual) const {
    const auto& loops = code_.loops.loops;
    double total = kStart.fixed;
    std::vector<double> turns(loops.size());
    for (ir::BlockId block = 0; block < code_.function.blocks.size(); ++block) {
      const analysis::LoopId loop = code_.loops.innermost[block];
      (loop == analysis::kNoLoop ? total : turns[loop]) += costOf(block, usual);
    }
    for (size_t id = 0; id < loops.size(); ++id) {
      total += std::max(turns[id], code_.recurrences[id]) * idleFactor(id) *
               std::pow(kTurns, std::min(loops[id].depth, kDeepestLoop));
    }
    return total / (lanes_ * occupancy_);
  }

 private:
  /// How much more often a group runs a loop than its average thread does.
  double idleFactor(analysis::LoopId id) const {
    const auto& frontiers = divergence_.frontiers();
    const analysis::Loop& loop = code_.loops.loops[id];
    const auto leavesApart = [&](ir::BlockId block) {
      const auto isOutside = [&](ir::BlockId next) { return !code_.loops.contains(id, next); };
      return frontiers.isDivergent(block) &&
             std::ranges::any_of(code_.flow.successors[block], isOutside);
    };
    if (std::ranges::none_of(loop.blocks, leavesApart)) return 1;
    const double factor = 1 + kIdlePerDoubling * std::log2(lanes_);
    for (ir::BlockId block = 0; block < loop.header; ++block) {
      if (frontiers.isDivergent(block) && code_.picksByValue(block)) return factor * kSparseness;
    }
    return factor;
  }

  Cost costOfBranch(ir::BlockId block) const {
    if (!divergence_.frontiers().isDivergent(block)) return kScalar;
    const ir::Instruction* test = code_.testOf(block);
    const auto isIrregular = [&](const ir::Operand& operand) {
      return operand.isRegister() && !operand.written && !strides_.of(operand.id);
    };
    return test && std::ranges::any_of(test->operands, isIrregular) ? kRandomBranch
                                                                    : kDivergentBranch;
  }

  double registersFor(unsigned bytes) const {
    return std::max(1.0, static_cast<double>(bytes) * lanes_ / unit_.bytes);
  }

  /// How much slower arithmetic is when its values do not fit the registers.
  double spillFactor(ir::BlockId block) const {
    double needed = 0;
    double widest = 0;
    hydrazine::forEachMember(code_.liveness.liveIn[block], [&](ir::RegisterId id) {
      const ir::Type type = code_.function.registers[id].type;
      if (!divergence_.shapeOf(id).isVarying() || type == ir::Type::Pred) return;
      needed += registersFor(ir::bytesOf(type));
      widest = std::max(widest, registersFor(ir::bytesOf(type)));
    });
    needed += kTemporaries * widest;
    return needed <= unit_.registers ? 1 : 2 - unit_.registers / needed;
  }

  std::optional<int64_t> strideOf(const Access& access) const {
    return access.address->isRegister() ? strides_.of(access.address->id) : 0;
  }

  Cost costOf(const Access& access) const {
    const std::optional<int64_t> stride = strideOf(access);
    const analysis::Shape shape = divergence_.rules().source(*access.address);
    if (access.isAtomic() && lanes_ > 1) return kScatter;
    if (shape.isUniform()) return access.space == ir::Space::Local ? kDenseAccess : kUniformAccess;
    const bool writes = access.instruction->does(ir::WritesMemory);
    if (!stride || !access.isDense(*stride) || (writes && *stride != access.bytes)) {
      return writes ? kScatter : kGather;
    }
    return shape.isAffine() || shape.affineIndex ? kDenseAccess : kGuessedAccess;
  }

  Cost costOf(const ir::Instruction& instruction) const {
    if (instruction.does(ir::Synchronises)) return kStart;
    if (const auto access = Access::of(instruction)) return costOf(*access);
    if (instruction.does(ir::ReadsMemory | ir::WritesMemory | ir::Ordered)) return kCallToHost;
    const analysis::Shape result = divergence_.rules().result(instruction);
    if (isSlow(instruction.opcode())) return result.isAffine() ? kSlowScalar : kSlowArithmetic;
    return result.isVarying() ? kArithmetic : kScalar;
  }

  /// The cache lines of an access in which neighbouring threads are neighbours, and which moves on
  /// with each turn of a loop.
  double linesOf(const ir::Instruction& instruction, ir::BlockId block,
                 const Estimate& usual) const {
    const auto access = Access::of(instruction);
    if (!access || !access->mayBeGlobal() || code_.loops.innermost[block] == analysis::kNoLoop) {
      return 0;
    }
    const int64_t stride = usual.strideOf(*access).value_or(0);
    if (stride <= 0 || !access->isDense(stride)) return 0;
    if (!code_.isWrittenInLoop[access->address->id]) return 0;
    return std::max(1.0, static_cast<double>(stride) * lanes_ / kLineBytes);
  }

  double costOf(ir::BlockId block, const Estimate& usual) const {
    const double spills = spillFactor(block);
    Cost branch = (lanes_ == 1 ? usual : *this).costOfBranch(block);
    // A thread on its own has no mask to make.
    if (lanes_ == 1) branch = {branch.fixed / 3};
    double total = 0;
    for (const ir::Instruction& instruction : code_.function.blocks[block].instructions) {
      unsigned bytes = 4;
      for (const ir::Type type : instruction.mnemonic->types)
        bytes = std::max(bytes, ir::bytesOf(type));
      const Cost cost = instruction.does(ir::Terminates) ? branch : costOf(instruction);
      // Spills hide behind a division.
      const double slowing = isSlow(instruction.opcode()) ? 1 : spills;
      total += cost.fixed + cost.perLane * lanes_ +
               cost.perRegister * slowing * registersFor(bytes * instruction.mnemonic->vectorSize) +
               kLineCycles * linesOf(instruction, block, usual);
    }
    return total;
  }

  const Code& code_;
  unsigned lanes_;
  VectorUnit unit_;
  double occupancy_;
  analysis::Divergence divergence_;
  analysis::LikelyStrides strides_;
};

std::vector<Grouping> alternativesFor(Dim3 block, size_t instructions, bool loops) {
  std::vector<Grouping> groupings = {{1, true}};
  if (instructions > kLargestToNarrow) return groupings;
  for (const unsigned lanes : {kNarrowLanes, kUsualLanes, executive::kWarpSize}) {
    if (lanes > kUsualLanes && (instructions > kLargestToWiden || !loops)) break;
    groupings.push_back({lanes, true});
    if (block.count() > block.x && block.x % lanes != 0) groupings.push_back({lanes, false});
  }
  std::erase(groupings, usualGrouping(block));
  return groupings;
}

}  // namespace

Grouping usualGrouping(Dim3 block) {
  if (block.count() == 1) return {1, true};
  if (occupancy(block.x, kNarrowLanes) <= kFullerIfNarrow * occupancy(block.x, kUsualLanes)) {
    return {kUsualLanes, true};
  }
  // Very short rows are better packed together, although their accesses then become gathers.
  if (block.count() == block.x || block.x >= kNarrowLanes / 2) return {kNarrowLanes, true};
  return {kUsualLanes, false};
}

Grouping bestGrouping(const executive::BoundFunction& kernel, Dim3 block, VectorUnit unit) {
  Grouping best = usualGrouping(block);
  if (best.lanes == 1) return best;
  const size_t instructions = transforms::instructionCount(kernel.code);

  Code code(kernel.code);
  for (const analysis::Loop& loop : code.loops.loops) {
    code.recurrences.push_back(instructions <= kLargestToWiden ? code.recurrenceOf(loop) : 0);
  }
  const auto layoutOf = [&](Grouping grouping) {
    return Variant{.grouping = grouping, .block = block}.layoutFor(kernel);
  };
  const Estimate usual(code, layoutOf(best), unit);
  double lowest = usual.perThread(usual) / kMargin;
  for (const Grouping grouping : alternativesFor(block, instructions, !code.loops.loops.empty())) {
    const double cost = Estimate(code, layoutOf(grouping), unit).perThread(usual);
    if (cost >= lowest) continue;
    best = grouping;
    lowest = cost;
  }
  return best;
}

}  // namespace ocelot::cpu
