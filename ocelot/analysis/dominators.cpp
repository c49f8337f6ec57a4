#include "ocelot/analysis/dominators.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace ocelot::analysis {
namespace {

/// Lengauer and Tarjan's algorithm, with path compression.
class DominatorFinder {
 public:
  DominatorFinder(const Graph& graph, const DepthFirst& walk)
      : walk_(walk),
        predecessors_(reversed(graph)),
        semi_(graph.size(), kNoNode),
        ancestor_(graph.size(), kNoNode),
        best_(graph.size()) {
    std::iota(best_.begin(), best_.end(), 0);
    for (uint32_t number = 0; number < walk.preOrder.size(); ++number) {
      semi_[walk.preOrder[number]] = number;
    }
  }

  std::vector<uint32_t> immediateDominators() {
    std::vector<uint32_t> immediate(semi_.size(), kNoNode);
    Graph semidominated(semi_.size());
    const auto belowRoot = walk_.preOrder | std::views::drop(1);
    for (const uint32_t node : std::views::reverse(belowRoot)) {
      for (const uint32_t predecessor : predecessors_[node]) {
        semi_[node] = std::min(semi_[node], semi_[bestAbove(predecessor)]);
      }
      semidominated[walk_.preOrder[semi_[node]]].push_back(node);
      const uint32_t parent = ancestor_[node] = walk_.parent[node];
      for (const uint32_t waiting : semidominated[parent]) {
        const uint32_t best = bestAbove(waiting);
        immediate[waiting] = semi_[best] < semi_[waiting] ? best : parent;
      }
      semidominated[parent].clear();
    }
    for (const uint32_t node : belowRoot) {
      if (immediate[node] != walk_.preOrder[semi_[node]]) {
        immediate[node] = immediate[immediate[node]];
      }
    }
    return immediate;
  }

 private:
  /// The node with the earliest semidominator on the path from `node` up to its linked root.
  uint32_t bestAbove(uint32_t node) {
    path_.clear();
    for (uint32_t at = node; ancestor_[at] != kNoNode && ancestor_[ancestor_[at]] != kNoNode;
         at = ancestor_[at]) {
      path_.push_back(at);
    }
    for (const uint32_t at : std::views::reverse(path_)) {
      const uint32_t above = ancestor_[at];
      if (semi_[best_[above]] < semi_[best_[at]]) best_[at] = best_[above];
      ancestor_[at] = ancestor_[above];
    }
    return best_[node];
  }

  const DepthFirst& walk_;
  Graph predecessors_;
  /// The pre-order number of each node's semidominator.
  std::vector<uint32_t> semi_;
  std::vector<uint32_t> ancestor_;
  std::vector<uint32_t> best_;
  std::vector<uint32_t> path_;
};

/// The reversed flow graph, with the exit as its last node.
Graph graphFromExit(const ControlFlow& flow) {
  Graph graph = flow.predecessors;
  std::vector<uint32_t> ends;
  std::vector<bool> reachesEnd(graph.size());
  const auto addEnd = [&](ir::BlockId end) {
    ends.push_back(end);
    for (std::vector<uint32_t> pending = {end}; !pending.empty();) {
      const uint32_t block = pending.back();
      pending.pop_back();
      if (reachesEnd[block]) continue;
      reachesEnd[block] = true;
      pending.insert(pending.end(), graph[block].begin(), graph[block].end());
    }
  };
  for (const ir::BlockId block : flow.reversePostOrder) {
    if (flow.canLeave[block]) addEnd(block);
  }
  for (const ir::BlockId block : std::views::reverse(flow.reversePostOrder)) {
    if (!reachesEnd[block]) addEnd(block);
  }
  graph.push_back(std::move(ends));
  return graph;
}

}  // namespace

DominatorTree::DominatorTree(const Graph& graph, uint32_t root)
    : begin_(graph.size(), kNoNode), end_(graph.size(), 0) {
  const DepthFirst walk(graph, root);
  immediate_ = DominatorFinder(graph, walk).immediateDominators();

  // A dominator comes before its subtree in the walk, so two sweeps give sizes and then ranges.
  std::vector<uint32_t> size(graph.size(), 1);
  for (const uint32_t node : std::views::reverse(walk.preOrder)) {
    if (node != root) size[immediate_[node]] += size[node];
  }
  for (const uint32_t node : walk.preOrder) {
    begin_[node] = node == root ? 0 : end_[immediate_[node]];
    end_[node] = begin_[node] + 1;
    if (node != root) end_[immediate_[node]] += size[node];
  }
}

PostDominators::PostDominators(const ControlFlow& flow)
    : DominatorTree(graphFromExit(flow), flow.successors.size()), exit(flow.successors.size()) {}

}  // namespace ocelot::analysis
