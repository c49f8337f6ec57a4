#include <algorithm>
#include <set>

#include "ocelot/analysis/control_dependence.h"
#include "ocelot/analysis/dominators.h"
#include "ocelot/analysis/loops.h"
#include "ocelot/tools/ptx/tables.h"

namespace ocelot::tools::ptx {

Table dominatorTable(Subject& subject) {
  const auto& tree = subject.analyses.get<analysis::Dominators>();
  Table table{{"block", "line", "immediate_dominator"}};
  for (ir::BlockId id = 0; id < subject.function.blocks.size(); ++id) {
    table.rows.push_back(
        {subject.nameOf(id), subject.lineOf(id), subject.nameOf(tree.immediate(id))});
  }
  return table;
}

Table postDominatorTable(Subject& subject) {
  const auto& tree = subject.analyses.get<analysis::PostDominators>();
  Table table{{"block", "line", "immediate_post_dominator"}};
  for (ir::BlockId id = 0; id < subject.function.blocks.size(); ++id) {
    const uint32_t below = tree.immediate(id);
    table.rows.push_back({subject.nameOf(id), subject.lineOf(id),
                          below == tree.exit ? std::string("(exit)") : subject.nameOf(below)});
  }
  return table;
}

Table loopTable(Subject& subject) {
  const auto& flow = subject.analyses.get<analysis::ControlFlow>();
  const auto& forest = subject.analyses.get<analysis::Loops>();
  Table table{{"header", "line", "depth", "parent", "irreducible", "latches", "exits", "blocks"}};
  for (analysis::LoopId id = 0; id < forest.loops.size(); ++id) {
    const analysis::Loop& loop = forest.loops[id];
    std::vector<ir::BlockId> latches;
    std::set<ir::BlockId> exits;
    for (const ir::BlockId block : loop.blocks) {
      for (const ir::BlockId next : flow.successors[block]) {
        if (next == loop.header) latches.push_back(block);
        if (!forest.contains(id, next)) exits.insert(next);
      }
    }
    const bool isOutermost = loop.parent == analysis::kNoLoop;
    table.rows.push_back({subject.nameOf(loop.header), subject.lineOf(loop.header), loop.depth,
                          isOutermost ? Cell() : subject.nameOf(forest.loops[loop.parent].header),
                          loop.irreducible, subject.namesOf(latches),
                          subject.namesOf(std::vector(exits.begin(), exits.end())),
                          subject.namesOf(loop.blocks)});
  }
  return table;
}

Table controlDependenceTable(Subject& subject) {
  const auto& dependence = subject.analyses.get<analysis::ControlDependence>();
  const std::vector<ir::BasicBlock>& blocks = subject.function.blocks;
  Table table{{"block", "line", "depends_on"}};
  for (ir::BlockId id = 0; id < blocks.size(); ++id) {
    Names edges;
    for (const auto [from, to] : dependence.dependsOn[id]) {
      edges.push_back(blocks[from].label + "->" + blocks[to].label);
    }
    table.rows.push_back({subject.nameOf(id), subject.lineOf(id), edges});
  }
  return table;
}

Table callTable(Subject& subject) {
  const analysis::CallGraph& calls = subject.calls;
  Table table{{"defined", "callee"}};
  table.summary = {{"recursive", bool{calls.isRecursive[subject.index]}},
                   {"address_taken", std::ranges::binary_search(calls.addressTaken, subject.index)},
                   {"calls_through_a_pointer", bool{calls.callsIndirectly[subject.index]}}};
  for (const uint32_t id : calls.callees[subject.index]) {
    const ir::Function& callee = subject.module.functions[id];
    table.rows.push_back({callee.isDefined(), callee.name});
  }
  return table;
}

}  // namespace ocelot::tools::ptx
