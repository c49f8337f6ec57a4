#include <algorithm>

#include "ocelot/analysis/dominators.h"
#include "ocelot/analysis/loops.h"
#include "ocelot/transforms/block_editor.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

/// The sources of the back edges that belong to an inner loop: those that can be reached without
/// passing a block that every lane must come to, when other back edges follow that block.
std::vector<ir::BlockId> innerLatches(analysis::Manager& analyses, analysis::LoopId loop) {
  const auto& loops = analyses.get<analysis::Loops>();
  const ir::BlockId header = loops.loops[loop].header;
  std::vector<ir::BlockId> latches = analyses.get<analysis::ControlFlow>().predecessors[header];
  std::erase_if(latches, [&](ir::BlockId block) { return !loops.contains(loop, block); });
  if (latches.size() < 2 || loops.loops[loop].irreducible) return {};

  const auto& dominators = analyses.get<analysis::Dominators>();
  const auto& postDominators = analyses.get<analysis::PostDominators>();
  for (uint32_t join = postDominators.immediate(header);
       join != postDominators.exit && loops.contains(loop, join);
       join = postDominators.immediate(join)) {
    const auto followsJoin = [&](ir::BlockId latch) { return dominators.dominates(join, latch); };
    if (std::ranges::all_of(latches, followsJoin)) continue;
    if (std::erase_if(latches, followsJoin) != 0) return latches;
    break;
  }
  return {};
}

}  // namespace

Preserved separateLoops(Unit& unit) {
  const auto& flow = unit.analyses.get<analysis::ControlFlow>();
  const auto& loops = unit.analyses.get<analysis::Loops>();
  const size_t count = unit.function.blocks.size();
  BlockEditor editor(unit.function);
  std::vector<ir::BlockId> outerHeader(count, kNoBlock);
  for (analysis::LoopId loop = 0; loop < loops.loops.size(); ++loop) {
    const std::vector<ir::BlockId> inner = innerLatches(unit.analyses, loop);
    if (inner.empty()) continue;
    const ir::BlockId header = loops.loops[loop].header;
    outerHeader[header] = editor.add(header);
    for (const ir::BlockId source : flow.predecessors[header]) {
      if (std::ranges::binary_search(inner, source)) continue;
      editor.forEachTarget(source, [&](ir::BlockId& target) {
        if (target == header) target = outerHeader[header];
      });
    }
  }
  if (unit.function.blocks.size() == count) return Preserved::Everything;

  std::vector<ir::BlockId> order;
  for (ir::BlockId block = 0; block < count; ++block) {
    if (outerHeader[block] != kNoBlock) order.push_back(outerHeader[block]);
    order.push_back(block);
  }
  editor.commit(order);
  return Preserved::Nothing;
}

}  // namespace ocelot::transforms
