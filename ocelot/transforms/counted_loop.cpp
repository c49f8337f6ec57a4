#include "ocelot/transforms/counted_loop.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "hydrazine/bits.h"
#include "ocelot/analysis/definitions.h"
#include "ocelot/analysis/dominators.h"
#include "ocelot/analysis/shape_rules.h"
#include "ocelot/ir/queries.h"

namespace ocelot::transforms {
namespace {

using analysis::ControlFlow;
using ir::BlockId;
using ir::Instruction;
using ir::Opcode;
using ir::Operand;
using ir::RegisterId;

/// How many instructions and blocks before a loop are searched for a register's first value.
constexpr unsigned kLookBack = 256;
/// So that the steps of many turns can be added up in 64 bits.
constexpr int64_t kLongestStep = int64_t{1} << 40;

/// What a register held at the start of the turn, if any, plus a constant.
struct Sum {
  std::optional<RegisterId> base;
  uint64_t constant = 0;
};

/// `left < right` and its like, for integers.
struct Comparison {
  Sum left;
  Sum right;
  ir::Type type = ir::Type::None;
  /// The outcomes in which it holds.
  bool ifLess = false;
  bool ifEqual = false;
  bool ifGreater = false;
};

bool isCopy(const Instruction& instruction) {
  return instruction.opcode() == Opcode::Mov && !instruction.guard &&
         instruction.operands.size() == 2;
}

class Finder {
 public:
  Finder(const ir::Function& function, analysis::Manager& analyses, analysis::LoopId loop)
      : function_(function),
        analyses_(analyses),
        flow_(analyses.get<ControlFlow>()),
        loops_(analyses.get<analysis::Loops>()),
        id_(loop),
        loop_(loops_.loops[loop]) {}

  std::optional<CountedLoop> find() {
    std::vector<BlockId> latches;
    for (const BlockId source : flow_.predecessors[loop_.header]) {
      (loops_.contains(id_, source) ? latches : entrances_).push_back(source);
    }
    if (loop_.irreducible || latches.size() != 1 || loop_.header == 0) return std::nullopt;

    const std::vector<BlockId> spine = spineTo(latches.front());
    noteWrites(spine);
    std::vector<std::pair<BlockId, Comparison>> tests;
    for (const BlockId block : spine) {
      const std::vector<Instruction>& code = function_.blocks[block].instructions;
      for (const Instruction& instruction : code) evaluate(instruction);
      if (code.empty() || code.back().opcode() != Opcode::Bra || !code.back().guard) continue;
      const auto known = comparisons_.find(code.back().guard->predicate);
      if (known != comparisons_.end()) tests.emplace_back(block, known->second);
    }

    std::optional<CountedLoop> best;
    for (const auto& [block, comparison] : tests) {
      const std::optional<CountedLoop> count = countAt(block, comparison);
      if (count && (!best || (count->turns && !best->turns))) best = count;
    }
    return best;
  }

 private:
  /// The blocks that run exactly once in each whole turn, in order.
  std::vector<BlockId> spineTo(BlockId latch) const {
    const auto& dominators = analyses_.get<analysis::Dominators>();
    std::vector<BlockId> spine = {latch};
    while (spine.back() != loop_.header) spine.push_back(dominators.immediate(spine.back()));
    std::ranges::reverse(spine);
    return spine;
  }

  void noteWrites(const std::vector<BlockId>& spine) {
    const std::unordered_set<BlockId> onSpine(spine.begin(), spine.end());
    for (const BlockId block : loop_.blocks) {
      for (const Instruction& instruction : function_.blocks[block].instructions) {
        for (const Operand& operand : instruction.operands) {
          if (!operand.isRegister() || !operand.written) continue;
          written_.insert(operand.id);
          if (!onSpine.contains(block)) writtenAside_.insert(operand.id);
        }
      }
    }
  }

  std::optional<Sum> valueOf(const Operand& operand) const {
    if (operand.isImmediate()) return Sum{.constant = static_cast<uint64_t>(operand.value)};
    if (!operand.isRegister() || writtenAside_.contains(operand.id) ||
        ir::isFloat(function_.registers[operand.id].type)) {
      return std::nullopt;
    }
    const auto known = values_.find(operand.id);
    return known == values_.end() ? Sum{operand.id} : known->second;
  }

  std::optional<Sum> sumFrom(const Instruction& instruction) const {
    if (instruction.guard || !analysis::isScalarInteger(instruction.type())) return std::nullopt;
    if (isCopy(instruction)) return valueOf(instruction.operands[1]);
    const bool subtracts = instruction.opcode() == Opcode::Sub;
    if ((instruction.opcode() != Opcode::Add && !subtracts) || instruction.has("sat") ||
        instruction.has("cc")) {
      return std::nullopt;
    }
    const std::optional<Sum> a = valueOf(instruction.operands[1]);
    const std::optional<Sum> b = valueOf(instruction.operands[2]);
    if (!a || !b || (b->base && (a->base || subtracts))) return std::nullopt;
    return Sum{a->base ? a->base : b->base,
               subtracts ? a->constant - b->constant : a->constant + b->constant};
  }

  std::optional<Comparison> comparisonFrom(const Instruction& instruction) const {
    if (instruction.opcode() != Opcode::Setp || instruction.guard ||
        instruction.operands.size() != 3 || !analysis::isScalarInteger(instruction.type())) {
      return std::nullopt;
    }
    const std::optional<Sum> left = valueOf(instruction.operands[1]);
    const std::optional<Sum> right = valueOf(instruction.operands[2]);
    if (!left || !right) return std::nullopt;
    const auto isAnyOf = [&](std::initializer_list<std::string_view> words) {
      return std::ranges::any_of(words,
                                 [&](std::string_view word) { return instruction.has(word); });
    };
    return Comparison{*left,
                      *right,
                      instruction.type(),
                      isAnyOf({"ne", "lt", "le", "lo", "ls"}),
                      isAnyOf({"eq", "le", "ge", "ls", "hs"}),
                      isAnyOf({"ne", "gt", "ge", "hi", "hs"})};
  }

  void evaluate(const Instruction& instruction) {
    const std::optional<Sum> sum = sumFrom(instruction);
    const std::optional<Comparison> comparison = comparisonFrom(instruction);
    for (const Operand& operand : instruction.operands) {
      if (!operand.isRegister() || !operand.written) continue;
      values_[operand.id] = sum;
      comparisons_.erase(operand.id);
      if (comparison && !writtenAside_.contains(operand.id)) comparisons_[operand.id] = *comparison;
    }
  }

  /// 0 if a turn does anything else to the base than add a constant.
  int64_t stepOf(const Sum& sum, unsigned bits) const {
    const std::optional<Sum> after = sum.base ? valueOf(Operand::reg(*sum.base)) : std::nullopt;
    return after && after->base == sum.base ? hydrazine::signExtend(after->constant, bits) : 0;
  }

  std::optional<CountedLoop> countAt(BlockId block, Comparison comparison) const {
    const Instruction& branch = function_.blocks[block].instructions.back();
    CountedLoop count{.test = block,
                      .stay = branch.operands.front().id,
                      .leave = block + 1,
                      .bits = ir::bitsOf(comparison.type),
                      .isSigned = ir::isSigned(comparison.type)};
    const bool staysIfTaken = loops_.contains(id_, count.stay);
    if (staysIfTaken == loops_.contains(id_, count.leave)) return std::nullopt;
    if (!staysIfTaken) std::swap(count.stay, count.leave);

    auto& [counter, bound, type, ifShort, ifEqual, ifPast] = comparison;
    if (staysIfTaken == branch.guard->negated) {
      for (bool* stays : {&ifShort, &ifEqual, &ifPast}) *stays = !*stays;
    }
    if (stepOf(counter, count.bits) == 0) {
      std::swap(counter, bound);
      std::swap(ifShort, ifPast);
    }
    count.step = stepOf(counter, count.bits);
    if (count.step < 0) std::swap(ifShort, ifPast);
    const bool boundStays = !bound.base || (!written_.contains(*bound.base) && bound.constant == 0);
    if (count.step == 0 || count.step > kLongestStep || count.step < -kLongestStep || !boundStays ||
        !ifShort) {
      return std::nullopt;
    }

    count.counter = *counter.base;
    count.offset = hydrazine::signExtend(counter.constant, count.bits);
    count.bound = bound.base ? Operand::reg(*bound.base)
                             : Operand::immediate(static_cast<int64_t>(bound.constant));
    count.needsEquality = ifPast;
    count.includesBound = ifEqual;
    const std::optional<uint64_t> first = constantAtEntry(count.counter);
    const std::optional<uint64_t> last = bound.base ? constantAtEntry(*bound.base) : bound.constant;
    if (first && last) count.turns = turnsBetween(count, *first + count.offset, *last);
    return count;
  }

  /// Null if the counter would wrap around on its way.
  static std::optional<uint64_t> turnsBetween(const CountedLoop& count, uint64_t first,
                                              uint64_t bound) {
    // After this the counter is unsigned, and goes up.
    const uint64_t most = hydrazine::lowBits(count.bits);
    const uint64_t flip = (count.isSigned ? most / 2 + 1 : 0) ^ (count.step < 0 ? most : 0);
    first = (first ^ flip) & most;
    bound = (bound ^ flip) & most;
    const uint64_t step = std::abs(count.step);
    const uint64_t distance = (bound - first) & most;
    if (first > bound && !count.needsEquality) return 1;
    if (distance >= hydrazine::lowBits(63)) return std::nullopt;
    if (count.needsEquality) {
      return distance % step == 0 ? std::optional(distance / step + 1) : std::nullopt;
    }
    const uint64_t steps = distance / step + (count.includesBound || distance % step != 0 ? 1 : 0);
    return steps <= (most - first) / step ? std::optional(steps + 1) : std::nullopt;
  }

  /// Follows copies backwards, through the blocks that lead to the loop without a join.
  std::optional<uint64_t> constantAtEntry(RegisterId id) const {
    const std::vector<BlockId>* sources = &entrances_;
    for (unsigned seen = 0; sources->size() == 1 && seen < kLookBack; ++seen) {
      const BlockId block = sources->front();
      for (const auto& instruction : std::views::reverse(function_.blocks[block].instructions)) {
        if (++seen >= kLookBack) return onlyConstantIn(id);
        if (!ir::writes(instruction, id)) continue;
        if (!isCopy(instruction) || !instruction.operands[1].isRegister()) {
          return constantFrom(instruction);
        }
        id = instruction.operands[1].id;
      }
      if (block == 0) break;
      sources = &flow_.predecessors[block];
    }
    return onlyConstantIn(id);
  }

  std::optional<uint64_t> onlyConstantIn(RegisterId id) const {
    const auto& [instruction, block, index] = analyses_.get<analysis::Definitions>().only[id];
    const bool comesFirst = instruction != nullptr && !loops_.contains(id_, block) &&
                            analyses_.get<analysis::Dominators>().dominates(block, loop_.header);
    return comesFirst ? constantFrom(*instruction) : std::nullopt;
  }

  static std::optional<uint64_t> constantFrom(const Instruction& instruction) {
    if (!isCopy(instruction) || !instruction.operands[1].isImmediate()) return std::nullopt;
    return instruction.operands[1].value;
  }

  const ir::Function& function_;
  analysis::Manager& analyses_;
  const ControlFlow& flow_;
  const analysis::Loops& loops_;
  analysis::LoopId id_;
  const analysis::Loop& loop_;
  /// The blocks outside the loop that lead to its header.
  std::vector<BlockId> entrances_;
  std::unordered_set<RegisterId> written_;
  /// In a block that some turns skip.
  std::unordered_set<RegisterId> writtenAside_;
  /// Of the registers that the spine has written so far.
  std::unordered_map<RegisterId, std::optional<Sum>> values_;
  std::unordered_map<RegisterId, Comparison> comparisons_;
};

}  // namespace

std::optional<CountedLoop> findCount(const ir::Function& function, analysis::Manager& analyses,
                                     analysis::LoopId loop) {
  return Finder(function, analyses, loop).find();
}

}  // namespace ocelot::transforms
