#include "ocelot/analysis/control_dependence.h"

#include <algorithm>

#include "ocelot/analysis/dominators.h"

namespace ocelot::analysis {

// The method of Ferrante, Ottenstein and Warren, which takes one step for each dependence.
ControlDependence::ControlDependence(const ControlFlow& flow) : dependsOn(flow.successors.size()) {
  if (dependsOn.empty()) return;
  const PostDominators below(flow);
  std::vector<ir::BlockId> reachable = flow.reversePostOrder;
  std::ranges::sort(reachable);
  for (const ir::BlockId from : reachable) {
    // The way out that `PostDominators` gives an endless loop is no choice.
    if (flow.successors[from].size() + flow.canLeave[from] < 2) continue;
    for (const ir::BlockId to : flow.successors[from]) {
      for (uint32_t block = to; block != below.immediate(from); block = below.immediate(block)) {
        dependsOn[block].push_back({from, to});
      }
    }
  }
}

}  // namespace ocelot::analysis
