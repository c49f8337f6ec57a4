#include <algorithm>
#include <queue>

#include "ocelot/analysis/loops.h"
#include "ocelot/transforms/block_editor.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

using analysis::ControlFlow;
using analysis::kNoLoop;
using analysis::LoopId;
using analysis::Loops;

/// A topological sort without the back edges, in which a loop is a single node among its
/// neighbours and is sorted in the same way inside. A block stands for itself, except that a
/// header stands for its whole loop.
class Sorter {
 public:
  Sorter(const ControlFlow& flow, const Loops& loops)
      : flow_(flow),
        loops_(loops),
        waitsFor_(flow.successors.size()),
        ready_(loops.loops.size() + 1) {
    for (const ir::BlockId block : flow.reversePostOrder) {
      forEachForwardEdge(block, [&](const Node& node) { ++waitsFor_[node.block]; });
    }
  }

  std::vector<ir::BlockId> sort() {
    std::vector<ir::BlockId> order;
    readyIn(kNoLoop).push(0);
    for (LoopId open = kNoLoop; open != kNoLoop || !readyIn(open).empty();) {
      if (readyIn(open).empty()) {
        open = loops_.loops[open].parent;
        continue;
      }
      const ir::BlockId block = readyIn(open).top();
      readyIn(open).pop();
      open = loops_.innermost[block];
      order.push_back(block);
      forEachForwardEdge(block, [&](const Node& node) {
        if (--waitsFor_[node.block] == 0) readyIn(node.within).push(node.block);
      });
    }
    return order;
  }

 private:
  struct Node {
    ir::BlockId block;
    LoopId within;
  };
  using Queue = std::priority_queue<ir::BlockId, std::vector<ir::BlockId>, std::greater<>>;

  Queue& readyIn(LoopId loop) { return loop == kNoLoop ? ready_.back() : ready_[loop]; }

  /// An edge that enters loops leads to the outermost of them.
  template <typename Visit>
  void forEachForwardEdge(ir::BlockId from, Visit visit) const {
    for (const ir::BlockId to : flow_.successors[from]) {
      if (loops_.isBackEdge(from, to)) continue;
      Node node{to, loops_.innermost[to]};
      while (node.within != kNoLoop && !loops_.contains(node.within, from)) {
        node = {loops_.loops[node.within].header, loops_.loops[node.within].parent};
      }
      visit(node);
    }
  }

  const ControlFlow& flow_;
  const Loops& loops_;
  std::vector<uint32_t> waitsFor_;
  std::vector<Queue> ready_;
};

/// Leads the back edges of a loop through one new block, unless a single one will do. Returns that
/// block or `kNoBlock`.
ir::BlockId addLatch(Unit& unit, BlockEditor& editor, LoopId loop) {
  const auto& loops = unit.analyses.get<Loops>();
  const ir::BlockId header = loops.loops[loop].header;
  std::vector<ir::BlockId> sources = unit.analyses.get<ControlFlow>().predecessors[header];
  std::erase_if(sources, [&](ir::BlockId block) { return !loops.contains(loop, block); });

  const std::vector<ir::Instruction>& code = unit.function.blocks[sources.front()].instructions;
  const bool switches = !code.empty() && code.back().opcode() == ir::Opcode::Brx;
  const bool twice = editor.fallsInto(sources.front()) == header && !code.empty() &&
                     code.back().opcode() == ir::Opcode::Bra && code.back().at(0)[0].id == header;
  if (sources.size() == 1 && loops.innermost[sources.front()] == loop && !switches && !twice) {
    return kNoBlock;
  }

  const ir::BlockId latch = editor.add(header);
  for (const ir::BlockId source : sources) {
    editor.forEachTarget(source, [&](ir::BlockId& target) {
      if (target == header) target = latch;
    });
  }
  return latch;
}

}  // namespace

Preserved orderBlocks(Unit& unit) {
  const auto& flow = unit.analyses.get<ControlFlow>();
  const auto& loops = unit.analyses.get<Loops>();
  BlockEditor editor(unit.function);

  std::vector<ir::BlockId> latches;
  std::vector<size_t> blocksLeft;
  for (LoopId loop = 0; loop < loops.loops.size(); ++loop) {
    latches.push_back(addLatch(unit, editor, loop));
    blocksLeft.push_back(loops.loops[loop].blocks.size());
  }

  std::vector<ir::BlockId> order;
  if (loops.isHeader(0)) order.push_back(editor.add(0));
  for (const ir::BlockId block : Sorter(flow, loops).sort()) {
    order.push_back(block);
    for (LoopId loop = loops.innermost[block]; loop != kNoLoop; loop = loops.loops[loop].parent) {
      if (--blocksLeft[loop] == 0 && latches[loop] != kNoBlock) order.push_back(latches[loop]);
    }
  }
  editor.commit(order);
  return Preserved::Nothing;
}

}  // namespace ocelot::transforms
