#include "ocelot/analysis/graph.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace ocelot::analysis {
namespace {

/// Walks from `root` over nodes not yet `seen`. Calls `enter(node, parent)` and `leave(node)`.
template <typename Enter, typename Leave>
void walk(const Graph& graph, uint32_t root, std::vector<bool>& seen, Enter enter, Leave leave) {
  if (seen[root]) return;
  seen[root] = true;
  enter(root, kNoNode);
  std::vector<std::pair<uint32_t, size_t>> path = {{root, 0}};
  while (!path.empty()) {
    auto& [node, edge] = path.back();
    if (edge == graph[node].size()) {
      leave(node);
      path.pop_back();
    } else if (const uint32_t next = graph[node][edge++]; !seen[next]) {
      seen[next] = true;
      enter(next, node);
      path.emplace_back(next, 0);
    }
  }
}

}  // namespace

Graph reversed(const Graph& graph) {
  Graph result(graph.size());
  for (uint32_t node = 0; node < graph.size(); ++node) {
    for (const uint32_t next : graph[node]) result[next].push_back(node);
  }
  return result;
}

DepthFirst::DepthFirst(const Graph& graph, uint32_t root) : parent(graph.size(), kNoNode) {
  std::vector<bool> seen(graph.size());
  walk(
      graph, root, seen,
      [&](uint32_t node, uint32_t from) {
        preOrder.push_back(node);
        parent[node] = from;
      },
      [&](uint32_t node) { postOrder.push_back(node); });
}

// Kosaraju's algorithm.
std::vector<std::vector<uint32_t>> findCycles(const Graph& graph) {
  const auto ignore = [](uint32_t, uint32_t) {};
  std::vector<bool> seen(graph.size());
  std::vector<uint32_t> finished;
  for (uint32_t root = 0; root < graph.size(); ++root) {
    walk(graph, root, seen, ignore, [&](uint32_t node) { finished.push_back(node); });
  }

  const Graph backwards = reversed(graph);
  seen.assign(graph.size(), false);
  std::vector<std::vector<uint32_t>> cycles;
  std::vector<uint32_t> component;
  for (const uint32_t root : std::views::reverse(finished)) {
    component.clear();
    walk(backwards, root, seen, ignore, [&](uint32_t node) { component.push_back(node); });
    if (component.size() > 1 ||
        (component.size() == 1 && std::ranges::count(graph[root], root) != 0)) {
      std::ranges::sort(component);
      cycles.push_back(component);
    }
  }
  return cycles;
}

}  // namespace ocelot::analysis
