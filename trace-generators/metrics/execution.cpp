// The metrics that follow from how often each instruction ran, and in how many lanes.

#include <map>

#include "ocelot/trace/geometry.h"
#include "trace-generators/metrics/counts.h"
#include "trace-generators/metrics/instruction_classes.h"
#include "trace-generators/metrics/kinds.h"

namespace ocelot::generators {
namespace {

Cell activityOf(const Executions& executions) {
  return ratio(executions.threads, trace::kWarpSize * executions.warps);
}

class ExecutionMetric : public Metric {
 public:
  using Metric::Metric;

  void event(const trace::TraceEvent& event) override { executions_[event.pc].add(event); }

 protected:
  template <typename Predicate>
  Executions sumWhere(Predicate predicate) const {
    Executions sum;
    for (size_t pc = 0; pc < executions_.size(); ++pc) {
      if (predicate(*code_.instructions[pc].ir)) sum += executions_[pc];
    }
    return sum;
  }

  std::vector<Executions> executions_ = std::vector<Executions>(code_.instructions.size());
};

class InstructionMix final : public ExecutionMetric {
  using ExecutionMetric::ExecutionMetric;

  void report() override {
    struct Entry {
      uint64_t instructions = 0;
      Executions executions;
    };
    std::map<std::pair<std::string_view, std::string_view>, Entry> entries;
    for (size_t pc = 0; pc < executions_.size(); ++pc) {
      const ir::Instruction& instruction = *code_.instructions[pc].ir;
      const std::string_view mnemonic = instruction.mnemonic->text;
      Entry& entry = entries[{classOf(instruction), mnemonic.substr(0, mnemonic.find('.'))}];
      ++entry.instructions;
      entry.executions += executions_[pc];
    }
    for (const auto& [key, entry] : entries) {
      const Executions& executions = entry.executions;
      row({key.first, key.second, entry.instructions, executions.warps, executions.threads,
           activityOf(executions)});
    }
  }
};

class BasicBlocks final : public ExecutionMetric {
  using ExecutionMetric::ExecutionMetric;

  void report() override {
    for (uint64_t index = 0; index < code_.blocks.size(); ++index) {
      const trace::KernelCode::Block& block = code_.blocks[index];
      const Executions& visits = executions_[block.begin];
      row({code_.functions[block.function].name, index, block.label, block.begin,
           block.end - block.begin, visits.warps, visits.threads});
    }
  }
};

class BranchDivergence final : public ExecutionMetric {
  using ExecutionMetric::ExecutionMetric;

  void report() override {
    const Executions branches = sumWhere(isBranch);
    row({branches.warps, branches.splits, ratio(branches.splits, branches.warps)});
  }
};

class ActivityFactor final : public ExecutionMetric {
  using ExecutionMetric::ExecutionMetric;

  void report() override {
    const Executions all = sumWhere([](const ir::Instruction& /*any*/) { return true; });
    row({all.warps, all.threads, activityOf(all)});
  }
};

}  // namespace

const MetricKind kInstructionMix = {
    "instruction-mix", "instruction", "static and dynamic counts by class and opcode",
    "class opcode static_instructions warp_instructions thread_instructions activity_factor",
    createMetric<InstructionMix>};

const MetricKind kBasicBlocks = {
    "basic-blocks", "basicBlockCount", "how often each basic block was entered",
    "function basic_block label pc instructions warp_visits thread_visits",
    createMetric<BasicBlocks>};

const MetricKind kBranchDivergence = {
    "branch-divergence", "branch", "branches, and those at which a warp split",
    "branches divergent_branches divergence", createMetric<BranchDivergence>};

const MetricKind kActivityFactor = {
    "activity-factor", "activityFactor", "the share of lanes that were active",
    "warp_instructions thread_instructions activity_factor", createMetric<ActivityFactor>};

}  // namespace ocelot::generators
