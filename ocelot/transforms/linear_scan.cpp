// A PTX register has one width, so the limit is first shared out among the widths, and each is then
// scanned apart. A width that gets fewer registers than it has values at once sets some aside, to
// hold spilled values during the instructions that name them.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "hydrazine/error.h"
#include "ocelot/analysis/live_ranges.h"
#include "ocelot/ir/names.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/flow_passes.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

using ir::Instruction;
using ir::Operand;
using ir::RegisterId;
using ir::Type;

constexpr unsigned kDefaultLimit = 32;
constexpr uint32_t kSpilled = ~uint32_t{0};

struct Width {
  Type type;
  std::string_view prefix;
  /// What a register takes of the limit.
  unsigned words;
};

/// Widest first, so that the spill slots are aligned.
constexpr std::array kWidths = {Width{Type::B128, "%rq", 4}, Width{Type::B64, "%rd", 2},
                                Width{Type::B32, "%r", 1},   Width{Type::B16, "%rs", 1},
                                Width{Type::B8, "%rc", 1},   Width{Type::Pred, "%p", 0}};

size_t widthOf(Type type) {
  const Type bits = type == Type::Pred ? type : ir::bitsType(ir::bytesOf(type) * 8);
  return std::ranges::find(kWidths, bits, &Width::type) - kWidths.begin();
}

/// The stretch of a function's text outside which a register holds nothing of use. An instruction
/// reads at one position and writes at the next, so its result can take the place of a source.
struct LiveInterval {
  RegisterId id = 0;
  uint32_t first = ~uint32_t{0};
  uint32_t last = 0;

  void cover(uint32_t position) {
    first = std::min(first, position);
    last = std::max(last, position);
  }
};

/// For each register that an instruction names, by first position.
std::vector<LiveInterval> findLiveIntervals(Unit& unit) {
  std::vector<LiveInterval> intervals(unit.function.registers.size());
  std::vector<uint32_t> starts = {0};
  for (const ir::BasicBlock& block : unit.function.blocks) {
    uint32_t position = starts.back() + 1;
    for (const Instruction& instruction : block.instructions) {
      if (instruction.guard) intervals[instruction.guard->predicate].cover(position);
      for (const Operand& operand : instruction.operands) {
        if (!operand.isRegister()) continue;
        if (!operand.written || instruction.guard) intervals[operand.id].cover(position);
        if (operand.written) intervals[operand.id].cover(position + 1);
      }
      position += 2;
    }
    starts.push_back(position + 1);
  }

  const auto& flow = unit.analyses.get<analysis::ControlFlow>();
  const auto& ranges = unit.analyses.get<analysis::LiveRanges>();
  for (RegisterId id = 0; id < intervals.size(); ++id) {
    intervals[id].id = id;
    for (const ir::BlockId block : ranges.liveIn(id)) {
      intervals[id].cover(starts[block]);
      for (const ir::BlockId before : flow.predecessors[block]) {
        intervals[id].cover(starts[before + 1] - 1);
      }
    }
  }
  std::erase_if(intervals, [](const LiveInterval& each) { return each.first > each.last; });
  std::ranges::stable_sort(intervals, {}, &LiveInterval::first);
  return intervals;
}

struct Scan {
  /// By interval: a number below `used`, or `kSpilled`.
  std::vector<uint32_t> numbers;
  uint32_t used = 0;
};

/// When no number is free, the interval that ends last is spilled.
Scan scan(const std::vector<LiveInterval>& intervals, uint32_t available = kSpilled) {
  Scan result{std::vector(intervals.size(), kSpilled)};
  std::set<uint32_t> free;
  std::set<std::pair<uint32_t, size_t>> active;
  for (size_t i = 0; i < intervals.size(); ++i) {
    while (!active.empty() && active.begin()->first < intervals[i].first) {
      free.insert(result.numbers[active.extract(active.begin()).value().second]);
    }
    if (!free.empty()) {
      result.numbers[i] = free.extract(free.begin()).value();
    } else if (result.used < available) {
      result.numbers[i] = result.used++;
    } else if (!active.empty() && active.rbegin()->first > intervals[i].last) {
      const size_t longest = active.extract(std::prev(active.end())).value().second;
      result.numbers[i] = std::exchange(result.numbers[longest], kSpilled);
    } else {
      continue;
    }
    active.emplace(intervals[i].last, i);
  }
  return result;
}

/// The registers that an instruction needs the value of, and those that it writes; each once.
struct Uses {
  template <typename Filter>
  Uses(const Instruction& instruction, Filter counts) {
    const auto add = [](std::vector<RegisterId>& list, RegisterId id) {
      if (std::ranges::count(list, id) == 0) list.push_back(id);
    };
    for (const Operand& operand : instruction.operands) {
      if (!operand.isRegister() || !counts(operand.id)) continue;
      if (!operand.written || instruction.guard) add(read, operand.id);
      if (operand.written) add(written, operand.id);
    }
  }

  std::vector<RegisterId> read;
  std::vector<RegisterId> written;
};

class Allocator {
 public:
  explicit Allocator(Unit& unit) : function_(unit.function), values_(function_.registers.size()) {
    fixRegisters();
    for (const LiveInterval& interval : findLiveIntervals(unit)) {
      Value& value = values_[interval.id];
      value.width = widthOf(function_.registers[interval.id].type);
      if (!value.isFixed) banks_[value.width].intervals.push_back(interval);
    }
    for (size_t width = 0; width < banks_.size(); ++width) measure(width);
  }

  void run(std::optional<unsigned> limit) {
    shareOut(limit);
    for (size_t width = 0; width < banks_.size(); ++width) assign(width);
    if (spills_.count != 0) spillVariable_ = addVariable(function_, spills_);
    for (ir::BasicBlock& block : function_.blocks) {
      for (Instruction& instruction : std::exchange(block.instructions, {})) {
        rewrite(std::move(instruction), block.instructions);
      }
    }
  }

 private:
  /// What becomes of one of the function's registers.
  struct Value {
    bool isFixed = false;
    size_t width = 0;
    RegisterId home = 0;
    std::optional<int64_t> spillOffset;
  };

  /// The registers of one width.
  struct Bank {
    std::vector<LiveInterval> intervals;
    /// The most values that are live at once, and that one instruction needs.
    uint32_t pressure = 0;
    uint32_t scratch = 0;
    uint32_t size = 0;
    /// The scratch registers come first.
    RegisterId first = 0;
  };

  /// Those of the signature, and the carry flag, stay as they are.
  void fixRegisters() {
    const auto fix = [&](const Operand& operand) {
      if (!operand.isRegister() || std::exchange(values_[operand.id].isFixed, true)) return;
      values_[operand.id].home = operand.id;
      fixedWords_ += kWidths[widthOf(function_.registers[operand.id].type)].words;
    };
    std::ranges::for_each(function_.parameters, fix);
    std::ranges::for_each(function_.results, fix);
    for (const ir::BasicBlock& block : function_.blocks) {
      for (const Instruction& instruction : block.instructions) {
        for (const Operand& operand : instruction.operands) {
          if (operand.implicit) fix(operand);
        }
      }
    }
  }

  void measure(size_t width) {
    Bank& bank = banks_[width];
    if (bank.intervals.empty()) return;
    bank.pressure = scan(bank.intervals).used;
    const auto belongs = [&](RegisterId id) {
      return !values_[id].isFixed && values_[id].width == width;
    };
    for (const ir::BasicBlock& block : function_.blocks) {
      for (const Instruction& instruction : block.instructions) {
        const Uses uses(instruction, belongs);
        bank.scratch = std::max<size_t>({bank.scratch, uses.read.size(), uses.written.size()});
      }
    }
  }

  /// Each width gets what its instructions need, and then the same share of what it could use.
  void shareOut(std::optional<unsigned> limit) {
    unsigned needed = fixedWords_;
    for (size_t width = 0; width < banks_.size(); ++width) {
      Bank& bank = banks_[width];
      bank.size = kWidths[width].words == 0 ? bank.pressure : bank.scratch;
      needed += bank.size * kWidths[width].words;
    }
    if (limit && *limit < needed) {
      throw hydrazine::Error(fmt::format(
          "linear-scan={} is too few registers for {}, whose instructions alone need {}", *limit,
          function_.name, needed));
    }
    for (unsigned left = limit.value_or(std::max(kDefaultLimit, needed)) - needed;;) {
      std::optional<size_t> neediest;
      const auto shareOf = [&](size_t width) {
        return static_cast<double>(banks_[width].size) / banks_[width].pressure;
      };
      for (size_t width = 0; width < banks_.size(); ++width) {
        if (banks_[width].size == banks_[width].pressure || kWidths[width].words > left) continue;
        if (!neediest || shareOf(width) < shareOf(*neediest)) neediest = width;
      }
      if (!neediest) return;
      ++banks_[*neediest].size;
      left -= kWidths[*neediest].words;
    }
  }

  void assign(size_t width) {
    Bank& bank = banks_[width];
    const auto& [type, prefix, words] = kWidths[width];
    bank.first = function_.registers.size();
    for (uint32_t number = 0; number < bank.size; ++number) {
      function_.registers.push_back({fmt::format("{}{}", prefix, number), type});
    }
    const uint32_t scratch = bank.size == bank.pressure ? 0 : bank.scratch;
    const Scan registers = scan(bank.intervals, bank.size - scratch);
    std::vector<LiveInterval> spilled;
    for (size_t i = 0; i < bank.intervals.size(); ++i) {
      if (registers.numbers[i] == kSpilled) {
        spilled.push_back(bank.intervals[i]);
      } else {
        values_[bank.intervals[i].id].home = bank.first + scratch + registers.numbers[i];
      }
    }
    if (spilled.empty()) return;

    const Scan slots = scan(spilled);
    const uint64_t bytes = ir::bytesOf(type);
    for (size_t i = 0; i < spilled.size(); ++i) {
      values_[spilled[i].id].spillOffset = spills_.count + slots.numbers[i] * bytes;
    }
    spills_.count += slots.used * bytes;
    spills_.alignment = std::max<uint32_t>(spills_.alignment, bytes);
  }

  /// A result shares a scratch register with a source, but not with another result.
  void lendScratch(const Uses& uses) {
    std::array<uint32_t, kWidths.size()> next = {};
    const auto lend = [&](RegisterId id) {
      Value& value = values_[id];
      value.home = banks_[value.width].first + next[value.width]++;
    };
    const auto isIn = [](const std::vector<RegisterId>& list, RegisterId id) {
      return std::ranges::count(list, id) != 0;
    };
    for (const RegisterId id : uses.written) {
      if (isIn(uses.read, id)) lend(id);
    }
    const auto afterUpdated = next;
    for (const RegisterId id : uses.read) {
      if (!isIn(uses.written, id)) lend(id);
    }
    next = afterUpdated;
    for (const RegisterId id : uses.written) {
      if (!isIn(uses.read, id)) lend(id);
    }
  }

  void rewrite(Instruction instruction, std::vector<Instruction>& output) {
    const Uses spilled(instruction,
                       [&](RegisterId id) { return values_[id].spillOffset.has_value(); });
    lendScratch(spilled);
    Emitter emitter(function_, output, instruction);
    const auto transfer = [&](RegisterId id, bool stores) {
      const Value& value = values_[id];
      std::vector operands = {Operand::reg(value.home),
                              addressOf(spillVariable_, *value.spillOffset)};
      if (stores) std::ranges::reverse(operands);
      emitter.emit(
          fmt::format("{}.local.{}", stores ? "st" : "ld", nameOf(kWidths[value.width].type)),
          std::move(operands));
    };

    for (const RegisterId id : spilled.read) transfer(id, false);
    if (auto& guard = instruction.guard) guard->predicate = values_[guard->predicate].home;
    for (Operand& operand : instruction.operands) {
      if (operand.isRegister()) operand.id = values_[operand.id].home;
    }
    output.push_back(std::move(instruction));
    for (const RegisterId id : spilled.written) transfer(id, true);
  }

  ir::Function& function_;
  /// By register, as they were.
  std::vector<Value> values_;
  std::array<Bank, kWidths.size()> banks_;
  unsigned fixedWords_ = 0;
  ir::Variable spills_{.space = ir::Space::Local, .isArray = true, .count = 0};
  uint32_t spillVariable_ = 0;
};

}  // namespace

Pass linearScan(std::optional<unsigned> limit) {
  return [limit](Unit& unit) {
    Allocator(unit).run(limit);
    removeUnusedDeclarations(unit);
    ir::makeNamesUnique(unit.module, unit.function);
    return Preserved::ControlFlow;
  };
}

}  // namespace ocelot::transforms
