#include "ocelot/analysis/def_use.h"

#include <set>

namespace ocelot::analysis {
namespace {

/// Unlike `DepthFirst`, this costs only as much as it finds.
std::set<ValueId> valuesReached(const Graph& graph, ValueId start) {
  std::set<ValueId> found = {start};
  for (std::vector<ValueId> pending = {start}; !pending.empty();) {
    const ValueId value = pending.back();
    pending.pop_back();
    for (const ValueId next : graph[value]) {
      if (found.insert(next).second) pending.push_back(next);
    }
  }
  return found;
}

}  // namespace

DefUse::DefUse(const ir::Function& function, Manager& analyses)
    : values_(analyses.get<Values>()), readers_(values_.sources.size()), flowsFrom_(readers_) {
  for (uint32_t index = 0; index < values_.steps.size(); ++index) {
    const Values::Step& step = values_.steps[index];
    if (step.guard != kNoValue) readers_[step.guard].push_back(index);
    const ir::Instruction& instruction = function.blocks[step.block].instructions[step.index];
    for (const Values::Access& access : values_.accessesOf(step, instruction)) {
      if (access.read == kNoValue) continue;
      if (access.written == kNoValue) {
        readers_[access.read].push_back(index);
      } else {
        flowsFrom_[access.written].push_back(access.read);
      }
    }
  }
  const auto& flow = analyses.get<ControlFlow>();
  std::vector<bool> reachable(function.blocks.size());
  for (const ir::BlockId block : flow.reversePostOrder) reachable[block] = true;
  for (const Values::Phi& phi : values_.phis) {
    if (phi.block == 0) flowsFrom_[phi.value].push_back(phi.reg);
    for (size_t edge = 0; edge < phi.incoming.size(); ++edge) {
      if (reachable[flow.predecessors[phi.block][edge]]) {
        flowsFrom_[phi.value].push_back(phi.incoming[edge]);
      }
    }
  }
  flowsInto_ = reversed(flowsFrom_);
}

std::vector<uint32_t> DefUse::usesOf(ValueId value) const {
  std::set<uint32_t> uses;
  for (const ValueId each : valuesReached(flowsInto_, value)) {
    uses.insert(readers_[each].begin(), readers_[each].end());
  }
  return {uses.begin(), uses.end()};
}

std::vector<ValueId> DefUse::definitionsOf(ValueId value) const {
  std::vector<ValueId> definitions;
  for (const ValueId each : valuesReached(flowsFrom_, value)) {
    if (values_.sources[each].kind != Values::Source::Kind::Phi) definitions.push_back(each);
  }
  return definitions;
}

}  // namespace ocelot::analysis
