#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "hydrazine/bits.h"
#include "ocelot/analysis/graph.h"
#include "ocelot/transforms/block_editor.h"
#include "ocelot/transforms/counted_loop.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/flow_passes.h"

namespace ocelot::transforms {
namespace {

using ir::BlockId;
using ir::Instruction;
using ir::Operand;

/// Each round takes the loops that have none inside, and may leave others so.
constexpr unsigned kRounds = 4;

struct Plan {
  enum class Kind : uint8_t {
    Whole,
    /// The number of turns is known, so the one copy in which the loop ends keeps its test.
    InPlace,
    /// Copies run while enough turns remain, and the original loop then runs the rest.
    WithRemainder,
  };

  const analysis::Loop* loop;
  CountedLoop count;
  Kind kind;
  uint32_t copies;
};

std::optional<Plan> planFor(Unit& unit, analysis::LoopId id, unsigned factor, size_t sizeLimit) {
  const analysis::Loop& loop = unit.analyses.get<analysis::Loops>().loops[id];
  if (loop.end != id + 1) return std::nullopt;
  size_t size = 0;
  bool needsOtherLanes = false;
  for (const BlockId block : loop.blocks) {
    const auto& [label, code, pragmas] = unit.function.blocks[block];
    if (std::ranges::count(pragmas, ir::kNoUnroll) != 0) return std::nullopt;
    size += std::max<size_t>(code.size(), 1);
    for (const Instruction& instruction : code) {
      needsOtherLanes |= instruction.does(ir::Synchronises | ir::SeesWarp | ir::Ordered);
    }
  }
  if (size > sizeLimit) return std::nullopt;
  const std::optional<CountedLoop> count = findCount(unit.function, unit.analyses, id);
  if (!count) return std::nullopt;

  const uint64_t fitting = sizeLimit / size;
  if (count->turns && *count->turns <= fitting) {
    return Plan{&loop, *count, Plan::Kind::Whole, static_cast<uint32_t>(*count->turns)};
  }
  const auto copies = static_cast<uint32_t>(std::min<uint64_t>(factor, fitting));
  if (copies < 2) return std::nullopt;
  if (count->turns) return Plan{&loop, *count, Plan::Kind::InPlace, copies};
  // With a remainder, lanes in the same turn could be in different copies.
  const uint64_t stride = uint64_t{copies} * std::abs(count->step);
  if (needsOtherLanes || stride > hydrazine::lowBits(count->bits)) return std::nullopt;
  return Plan{&loop, *count, Plan::Kind::WithRemainder, copies};
}

/// A loop's copies lie where its header did, each with the header first.
class Unroller {
 public:
  explicit Unroller(ir::Function& function)
      : function_(function),
        editor_(function_),
        before_(function_.blocks.size()),
        entryOf_(before_.size()) {
    std::iota(entryOf_.begin(), entryOf_.end(), 0);
  }

  void unroll(const Plan& plan) {
    const analysis::Loop& loop = *plan.loop;
    const CountedLoop& count = plan.count;
    std::vector<BlockId> body = loop.blocks;
    std::ranges::rotate(body, std::ranges::find(body, loop.header));
    const bool hasRemainder = plan.kind == Plan::Kind::WithRemainder;
    const BlockId entry = function_.blocks.size();
    if (hasRemainder) addCheck(plan, entry + 1);

    // With a remainder, no copy keeps its test.
    const uint64_t lastTested = hasRemainder ? plan.copies : (*count.turns - 1) % plan.copies;
    for (uint32_t copy = 0; copy < plan.copies; ++copy) {
      const BlockId first = function_.blocks.size();
      const BlockId next = copy + 1 == plan.copies ? entry : first + body.size();
      const auto copyOf = [&](BlockId block) -> BlockId {
        if (block == loop.header) return next;
        const auto found = std::ranges::find(body, block);
        return found == body.end() ? block : first + (found - body.begin());
      };
      for (const BlockId block : body) {
        const BlockId added = editor_.add(editor_.fallsInto(block));
        std::vector<Instruction>& code = function_.blocks[added].instructions;
        code = function_.blocks[block].instructions;
        if (block == count.test && (copy != lastTested || plan.kind == Plan::Kind::Whole)) {
          code.pop_back();
          editor_.fallsInto(added) = copy == lastTested ? count.leave : count.stay;
        }
        editor_.forEachTarget(added, [&](BlockId& target) { target = copyOf(target); });
      }
    }

    for (BlockId added = entry; added < function_.blocks.size(); ++added) {
      before_[loop.header].push_back(added);
    }
    entryOf_[loop.header] = entry;
    if (plan.kind != Plan::Kind::Whole) function_.blocks[entry].pragmas.emplace_back(ir::kNoUnroll);
    if (hasRemainder) function_.blocks[loop.header].pragmas.emplace_back(ir::kNoUnroll);
  }

  /// Leads the entrances of the loops to their copies, and drops what is no longer reached.
  void commit(const analysis::Loops& loops) {
    analysis::Graph graph(function_.blocks.size());
    std::vector<BlockId> order;
    for (BlockId original = 0; original < before_.size(); ++original) {
      before_[original].push_back(original);
      for (const BlockId block : before_[original]) {
        order.push_back(block);
        editor_.forEachTarget(block, [&](BlockId& target) {
          if (target < entryOf_.size() && !loops.isBackEdge(original, target)) {
            target = entryOf_[target];
          }
          graph[block].push_back(target);
        });
      }
    }
    const analysis::DepthFirst walk(graph, 0);
    std::erase_if(order,
                  [&](BlockId id) { return id != 0 && walk.parent[id] == analysis::kNoNode; });
    editor_.commit(order);
  }

 private:
  /// Adds a block that goes on to `copies` if the test of none of them would end the loop, and
  /// otherwise to the original loop.
  void addCheck(const Plan& plan, BlockId copies) {
    const CountedLoop& count = plan.count;
    const BlockId check = editor_.add(copies);
    const Instruction& branch = function_.blocks[count.test].instructions.back();
    Emitter emitter(function_, function_.blocks[check].instructions, branch);
    const ir::Type type = ir::bitsType(count.bits);
    const std::string bits = std::to_string(count.bits);

    Operand low = Operand::reg(count.counter);
    Operand high = count.bound;
    if (count.offset != 0) {
      low = emitter.compute(type, "add.s" + bits, {low, Operand::immediate(count.offset)});
    }
    if (count.step < 0) std::swap(low, high);
    const Operand distance = emitter.compute(type, "sub.s" + bits, {high, low});
    const Operand needed = Operand::immediate((plan.copies - 1) * std::abs(count.step));
    Operand isFar = emitter.compute(ir::Type::Pred, "setp.gt.u" + bits, {distance, needed});
    if (!count.needsEquality) {
      const std::string isShort = (count.isSigned ? "setp.lt.and.s" : "setp.lt.and.u") + bits;
      isFar = emitter.compute(ir::Type::Pred, isShort, {low, high, isFar});
    }
    editor_.skipUnless(check, {isFar.id}, plan.loop->header, branch);
  }

  ir::Function& function_;
  BlockEditor editor_;
  /// By original block: the new blocks that go before it, and where control now enters it.
  std::vector<std::vector<BlockId>> before_;
  std::vector<BlockId> entryOf_;
};

/// They keep later rounds off the unrolled loops, but PTX before 2.0 has no way to say them.
Preserved dropPragmasFromOldPtx(Unit& unit) {
  if (unit.module.versionMajor < 2) {
    for (ir::BasicBlock& block : unit.function.blocks) block.pragmas.clear();
  }
  return Preserved::Everything;
}

}  // namespace

Pass unrollLoops(unsigned factor, size_t sizeLimit) {
  const auto round = [factor, sizeLimit](Unit& unit) {
    const auto& loops = unit.analyses.get<analysis::Loops>();
    std::vector<Plan> plans;
    for (analysis::LoopId loop = 0; loop < loops.loops.size(); ++loop) {
      if (const auto plan = planFor(unit, loop, factor, sizeLimit)) plans.push_back(*plan);
    }
    if (plans.empty()) return Preserved::Everything;
    Unroller unroller(unit.function);
    for (const Plan& plan : plans) unroller.unroll(plan);
    unroller.commit(loops);
    return Preserved::Nothing;
  };
  return pipeline({repeated(round, kRounds), dropPragmasFromOldPtx});
}

}  // namespace ocelot::transforms
