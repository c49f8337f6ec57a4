#include "ocelot/analysis/loops.h"

#include <algorithm>
#include <ranges>

#include "ocelot/analysis/graph.h"

namespace ocelot::analysis {
namespace {

/// Adds to `pending` the cycles among `blocks`, which are sorted, leaving out the edges to
/// `header`. `number` is scratch space by block, all `kNoNode` before and after.
void findLoopsIn(const ControlFlow& flow, const std::vector<ir::BlockId>& blocks,
                 ir::BlockId header, LoopId parent, std::vector<uint32_t>& number,
                 std::vector<Loop>& pending) {
  for (uint32_t i = 0; i < blocks.size(); ++i) number[blocks[i]] = i;
  Graph graph(blocks.size());
  for (uint32_t i = 0; i < blocks.size(); ++i) {
    for (const ir::BlockId next : flow.successors[blocks[i]]) {
      if (next != header && number[next] != kNoNode) graph[i].push_back(number[next]);
    }
  }
  for (const ir::BlockId block : blocks) number[block] = kNoNode;

  auto cycles = findCycles(graph);
  for (std::vector<uint32_t>& cycle : std::views::reverse(cycles)) {
    for (uint32_t& node : cycle) node = blocks[node];
    pending.push_back({.blocks = std::move(cycle), .parent = parent});
  }
}

}  // namespace

Loops::Loops(const ControlFlow& flow) : innermost(flow.successors.size(), kNoLoop) {
  std::vector<ir::BlockId> reachable = flow.reversePostOrder;
  std::ranges::sort(reachable);
  std::vector<uint32_t> number(innermost.size(), kNoNode);
  std::vector<Loop> pending;
  findLoopsIn(flow, reachable, kNoBlock, kNoLoop, number, pending);

  while (!pending.empty()) {
    const LoopId id = loops.size();
    Loop& loop = loops.emplace_back(std::move(pending.back()));
    pending.pop_back();
    loop.end = id + 1;
    if (loop.parent != kNoLoop) loop.depth = loops[loop.parent].depth + 1;
    for (const ir::BlockId block : loop.blocks) innermost[block] = id;

    const auto isEntry = [&](ir::BlockId block) {
      return block == 0 || std::ranges::any_of(flow.predecessors[block], [&](ir::BlockId from) {
               return innermost[from] != id && std::ranges::binary_search(reachable, from);
             });
    };
    loop.header = *std::ranges::find_if(loop.blocks, isEntry);
    loop.irreducible = std::ranges::count_if(loop.blocks, isEntry) > 1;
    findLoopsIn(flow, loop.blocks, loop.header, id, number, pending);
  }

  for (const Loop& loop : std::views::reverse(loops)) {
    if (loop.parent != kNoLoop) loops[loop.parent].end = std::max(loops[loop.parent].end, loop.end);
  }
}

}  // namespace ocelot::analysis
