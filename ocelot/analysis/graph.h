#pragma once

#include <cstdint>
#include <vector>

/// Graph algorithms. None recurses, since a path can be as long as a kernel.
namespace ocelot::analysis {

/// The successors of each node.
using Graph = std::vector<std::vector<uint32_t>>;

constexpr uint32_t kNoNode = ~uint32_t{0};

Graph reversed(const Graph& graph);

/// A depth-first walk of the nodes that `root` reaches.
struct DepthFirst {
  DepthFirst(const Graph& graph, uint32_t root);

  std::vector<uint32_t> preOrder;
  std::vector<uint32_t> postOrder;
  /// By node; `kNoNode` for the root and for nodes not reached.
  std::vector<uint32_t> parent;
};

/// The strongly connected components that hold a cycle, each sorted.
std::vector<std::vector<uint32_t>> findCycles(const Graph& graph);

}  // namespace ocelot::analysis
