#include "ocelot/devices/cpu/plan/strided_loops.h"

#include <algorithm>
#include <map>
#include <set>

#include "hydrazine/bits.h"
#include "ocelot/devices/cpu/plan/access.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;
using Registers = std::set<ir::RegisterId>;

/// A constant step of fewer elements stays close enough for the processor to follow.
constexpr int64_t kShortestStep = 1024;
/// A loop that counts to a constant no larger than this goes over a tile, which stays in the cache.
constexpr uint64_t kLargestTile = 64;
/// A test against less, such as `left > 3`, may end a count down from any number.
constexpr int64_t kSmallestTile = 5;

bool writesRegister(const ir::Instruction& instruction) {
  return !instruction.operands.empty() && instruction.operands.front().written &&
         instruction.operands.front().isRegister();
}

bool reads(const ir::Instruction& instruction, const Registers& registers) {
  return std::ranges::any_of(instruction.operands, [&](const ir::Operand& operand) {
    return operand.isRegister() && !operand.written && registers.contains(operand.id);
  });
}

/// Finds the registers that change by a long step in each turn of one loop.
class Steps {
 public:
  Steps(std::vector<const ir::Instruction*> body, const analysis::ShapeRules& rules)
      : body_(std::move(body)), rules_(rules) {
    for (const ir::Instruction* instruction : body_) {
      if (writesRegister(*instruction)) written_.insert(instruction->operands.front().id);
    }
    findCounters();
    for (const ir::Instruction* instruction : body_) {
      if (!writesRegister(*instruction) || !instruction->mnemonic->isPure()) continue;
      const ir::RegisterId target = instruction->operands.front().id;
      if (reads(*instruction, far) || scalesCounter(*instruction)) far.insert(target);
      if (reads(*instruction, counters_)) counters_.insert(target);
    }
  }

  Registers far;

 private:
  /// A register's value at the start of the turn, plus steps.
  struct Sum {
    ir::RegisterId start;
    bool isLong = false;
  };

  bool isFixed(const ir::Operand& operand) const {
    return rules_.source(operand).isUniform() &&
           !(operand.isRegister() && written_.contains(operand.id));
  }

  /// A step that is not a constant is taken to be long.
  bool isLong(const ir::Operand& step) const {
    const unsigned bits = ir::bitsOf(step.type);
    const auto constant = rules_.source(step).constant;
    const int64_t shortest = bits == 64 ? 4 * kShortestStep : kShortestStep;
    const int64_t size = constant ? hydrazine::signExtend(*constant, bits) : shortest;
    return rules_.source(step).isUniform() && (size >= shortest || size <= -shortest);
  }

  bool scalesCounter(const ir::Instruction& instruction) const {
    if (instruction.opcode() != Opcode::Mul && instruction.opcode() != Opcode::Mad) return false;
    const auto scales = [&](const ir::Operand& counter, const ir::Operand& factor) {
      return counter.isRegister() && counters_.contains(counter.id) && isFixed(factor) &&
             isLong(factor);
    };
    const auto& operands = instruction.operands;
    return scales(operands[1], operands[2]) || scales(operands[2], operands[1]);
  }

  void findCounters() {
    std::map<ir::RegisterId, std::optional<Sum>> sums;
    const auto sumIn = [&](const ir::Operand& operand) -> std::optional<Sum> {
      if (!operand.isRegister() || !written_.contains(operand.id)) return std::nullopt;
      return sums.try_emplace(operand.id, Sum{operand.id}).first->second;
    };
    for (const ir::Instruction* instruction : body_) {
      if (!writesRegister(*instruction)) continue;
      const auto& operands = instruction->operands;
      std::optional<Sum> sum;
      if (instruction->opcode() == Opcode::Mov && operands.size() == 2) {
        sum = sumIn(operands[1]);
      } else if (instruction->opcode() == Opcode::Add || instruction->opcode() == Opcode::Sub) {
        const size_t moving = sumIn(operands[1]) ? 1 : 2;
        const ir::Operand& step = operands[3 - moving];
        if (rules_.source(step).isUniform()) sum = sumIn(operands[moving]);
        if (sum) sum->isLong |= isLong(step);
      }
      sums[operands.front().id] = sum;
    }
    for (const auto& [id, sum] : sums) {
      if (sum && sum->start == id) (sum->isLong ? far : counters_).insert(id);
    }
  }

  std::vector<const ir::Instruction*> body_;
  const analysis::ShapeRules& rules_;
  Registers written_;
  /// Those that change by a short step.
  Registers counters_;
};

/// Whether the last test in a loop is `i < n` or its like, for a small constant `n`.
bool coversTile(const std::vector<const ir::Instruction*>& body) {
  const auto test =
      std::ranges::find(body.rbegin(), body.rend(), Opcode::Setp, &ir::Instruction::opcode);
  if (test == body.rend() || (*test)->has("eq") || (*test)->has("ne")) return false;
  const ir::Operand& bound = (*test)->at(2).front();
  return bound.isImmediate() && bound.value >= kSmallestTile &&
         static_cast<uint64_t>(bound.value) <= kLargestTile;
}

StridedLoop examine(const std::vector<const ir::Instruction*>& body,
                    const analysis::ShapeRules& rules, const analysis::LikelyStrides& strides) {
  const Registers far = Steps(body, rules).far;
  const auto strideOf = [&](const ir::Operand& operand) {
    const bool isFar = operand.isRegister() && far.contains(operand.id);
    return isFar ? strides.of(operand.id).value_or(0) : 0;
  };
  StridedLoop loop;
  Registers addresses;
  bool hasBarrier = false;
  for (const ir::Instruction* instruction : body) {
    hasBarrier |= instruction->does(ir::Synchronises);
    if (instruction->opcode() == Opcode::Setp) {
      // As in `i < n`, where `i` counts the threads of the grid.
      loop.isStepped |= std::ranges::any_of(instruction->operands, strideOf);
    }
    const auto access = Access::of(*instruction);
    const int64_t stride = access && access->mayBeGlobal() ? strideOf(*access->address) : 0;
    if (stride <= 0 || !access->isDense(stride)) continue;
    loop.isStepped |= instruction->does(ir::WritesMemory);
    if (addresses.insert(access->address->id).second) loop.accesses.push_back(instruction);
  }
  loop.isStepped &= !coversTile(body);
  if (!hasBarrier && !loop.isStepped) loop.accesses.clear();
  loop.isStepped &= !hasBarrier;
  return loop;
}

}  // namespace

std::vector<StridedLoop> findStridedLoops(const ir::Function& function,
                                          const analysis::Loops& loops,
                                          const analysis::Divergence& divergence,
                                          const analysis::LikelyStrides& strides) {
  std::vector<StridedLoop> found;
  for (auto id = static_cast<analysis::LoopId>(loops.loops.size()); id-- > 0;) {
    const analysis::Loop& loop = loops.loops[id];
    const bool holdsOne = !found.empty() && found.back().loop < loop.end;
    if (loop.irreducible || loop.header != loop.blocks.front() || holdsOne) continue;
    std::vector<const ir::Instruction*> body;
    for (const ir::BlockId block : loop.blocks) {
      for (const ir::Instruction& each : function.blocks[block].instructions) body.push_back(&each);
    }
    StridedLoop strided = examine(body, divergence.rules(), strides);
    strided.loop = id;
    if (!strided.accesses.empty()) found.push_back(std::move(strided));
  }
  return found;
}

}  // namespace ocelot::cpu
