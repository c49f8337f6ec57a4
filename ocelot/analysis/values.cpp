#include "ocelot/analysis/values.h"

#include <algorithm>
#include <utility>

#include "ocelot/analysis/dominators.h"
#include "ocelot/analysis/live_ranges.h"

namespace ocelot::analysis {
namespace {

using Kind = Values::Source::Kind;

/// By block: where its dominance ends.
Graph dominanceFrontiers(const ControlFlow& flow, const Dominators& dominators) {
  Graph frontiers(flow.successors.size());
  for (const ir::BlockId join : flow.reversePostOrder) {
    for (ir::BlockId block : flow.predecessors[join]) {
      if (!dominators.dominates(0, block)) continue;
      for (; block != dominators.immediate(join); block = dominators.immediate(block)) {
        if (!frontiers[block].empty() && frontiers[block].back() == join) break;
        frontiers[block].push_back(join);
      }
    }
  }
  return frontiers;
}

/// The construction of Cytron, Ferrante, Rosen, Wegman and Zadeck.
class Builder {
 public:
  Builder(Values& values, const ir::Function& function, Manager& analyses)
      : values_(values),
        function_(function),
        flow_(analyses.get<ControlFlow>()),
        dominators_(analyses.get<Dominators>()),
        ranges_(analyses.get<LiveRanges>()),
        current_(function.registers.size()) {
    for (ir::RegisterId id = 0; id < current_.size(); ++id) current_[id] = add(Kind::Entry, id);
  }

  void placePhis() {
    const Graph frontiers = dominanceFrontiers(flow_, dominators_);
    Graph writers = unsettledWriters();
    // By block: the last register that was live there, and that was considered for a phi there.
    std::vector<ir::RegisterId> live(frontiers.size(), kNoNode);
    std::vector<ir::RegisterId> considered = live;
    for (ir::RegisterId id = 0; id < writers.size(); ++id) {
      std::vector<ir::BlockId>& pending = writers[id];
      if (pending.empty()) continue;
      for (const ir::BlockId block : ranges_.liveIn(id)) live[block] = id;
      while (!pending.empty()) {
        const ir::BlockId block = pending.back();
        pending.pop_back();
        for (const ir::BlockId join : frontiers[block]) {
          if (live[join] != id || std::exchange(considered[join], id) == id) continue;
          addPhi(join, id);
          pending.push_back(join);
        }
      }
    }
  }

  void nameValues() {
    Graph children(function_.blocks.size());
    for (const ir::BlockId block : flow_.reversePostOrder) {
      if (block != 0) children[dominators_.immediate(block)].push_back(block);
    }
    for (const ir::BlockId block : DepthFirst(children, 0).preOrder) {
      for (; !undo_.empty() && !dominators_.dominates(undo_.back().block, block);
           undo_.pop_back()) {
        current_[undo_.back().reg] = undo_.back().before;
      }
      visit(block);
    }
  }

 private:
  struct Change {
    ir::BlockId block;
    ir::RegisterId reg;
    ValueId before;
  };

  ValueId add(Kind kind, size_t index) {
    values_.sources.push_back({kind, static_cast<uint32_t>(index)});
    return values_.sources.size() - 1;
  }

  void addPhi(ir::BlockId block, ir::RegisterId id) {
    const size_t index = values_.phis.size();
    values_.phisIn[block].push_back(index);
    values_.phis.push_back({block, id, add(Kind::Phi, index),
                            std::vector<ValueId>(flow_.predecessors[block].size(), id)});
  }

  /// By register: the blocks that write it. A settled register needs no phi, and gets none.
  Graph unsettledWriters() const {
    Graph writers(current_.size());
    for (const ir::BlockId block : flow_.reversePostOrder) {
      for (const ir::Instruction& instruction : function_.blocks[block].instructions) {
        for (const ir::Operand& operand : instruction.operands) {
          if (!operand.isRegister() || !operand.written || ranges_.isSettled(operand.id)) continue;
          std::vector<ir::BlockId>& blocks = writers[operand.id];
          if (blocks.empty() || blocks.back() != block) blocks.push_back(block);
        }
      }
    }
    return writers;
  }

  void assign(ir::BlockId block, ir::RegisterId id, ValueId value) {
    undo_.push_back({block, id, std::exchange(current_[id], value)});
  }

  void visit(ir::BlockId block) {
    for (const uint32_t index : values_.phisIn[block]) {
      assign(block, values_.phis[index].reg, values_.phis[index].value);
    }
    values_.firstStep[block] = values_.steps.size();
    const std::vector<ir::Instruction>& code = function_.blocks[block].instructions;
    for (uint32_t index = 0; index < code.size(); ++index) addStep(block, index, code[index]);

    for (const ir::BlockId next : flow_.successors[block]) {
      const size_t edge = edgeIndex(flow_, block, next);
      for (const uint32_t index : values_.phisIn[next]) {
        Values::Phi& phi = values_.phis[index];
        phi.incoming[edge] = current_[phi.reg];
      }
    }
    for (const ir::Operand& result : function_.results) {
      if (flow_.canLeave[block] && result.isRegister()) {
        values_.returned.push_back(current_[result.id]);
      }
    }
  }

  void addStep(ir::BlockId block, uint32_t index, const ir::Instruction& instruction) {
    const auto& guard = instruction.guard;
    const auto first = static_cast<uint32_t>(values_.accesses.size());
    for (const ir::Operand& operand : instruction.operands) {
      const bool reads = operand.isRegister() && (!operand.written || guard);
      values_.accesses.push_back({.read = reads ? current_[operand.id] : kNoValue});
    }
    values_.steps.push_back({block, index, guard ? current_[guard->predicate] : kNoValue, first});
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const ir::Operand& operand = instruction.operands[i];
      if (!operand.isRegister() || !operand.written) continue;
      const ValueId value = add(Kind::Step, values_.steps.size() - 1);
      values_.accesses[first + i].written = value;
      assign(block, operand.id, value);
    }
  }

  Values& values_;
  const ir::Function& function_;
  const ControlFlow& flow_;
  const Dominators& dominators_;
  const LiveRanges& ranges_;
  /// By register, at the place being visited; and how to get back to the blocks above.
  std::vector<ValueId> current_;
  std::vector<Change> undo_;
};

}  // namespace

Values::Values(const ir::Function& function, Manager& analyses)
    : firstStep(function.blocks.size()), phisIn(function.blocks.size()) {
  Builder builder(*this, function, analyses);
  builder.placePhis();
  builder.nameValues();
}

size_t edgeIndex(const ControlFlow& flow, ir::BlockId from, ir::BlockId to) {
  const std::vector<ir::BlockId>& sorted = flow.predecessors[to];
  return std::ranges::lower_bound(sorted, from) - sorted.begin();
}

}  // namespace ocelot::analysis
