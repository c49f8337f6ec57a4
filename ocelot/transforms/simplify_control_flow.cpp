#include <iterator>

#include "ocelot/analysis/graph.h"
#include "ocelot/analysis/loops.h"
#include "ocelot/transforms/block_editor.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

class Simplifier {
 public:
  explicit Simplifier(Unit& unit)
      : blocks_(unit.function.blocks),
        loops_(unit.analyses.get<analysis::Loops>()),
        editor_(unit.function) {}

  void run() {
    for (ir::BlockId block = 0; block < blocks_.size(); ++block) dropPlainBranch(block);
    bypassEmptyBlocks();
    editor_.commit(mergeChains());
  }

 private:
  /// A branch that leaves no choice becomes a bare edge. `commit` puts it back if it is needed.
  void dropPlainBranch(ir::BlockId block) {
    std::vector<ir::Instruction>& code = blocks_[block].instructions;
    if (code.empty() || code.back().opcode() != ir::Opcode::Bra) return;
    const ir::BlockId target = code.back().operands.front().id;
    if (code.back().guard && target != editor_.fallsInto(block)) return;
    editor_.fallsInto(block) = target;
    code.pop_back();
  }

  /// An empty header stays: it keeps its loop apart from one that starts right inside it.
  bool canBypass(ir::BlockId block) const {
    return blocks_[block].instructions.empty() && !loops_.isHeader(block);
  }

  void bypassEmptyBlocks() {
    std::vector<ir::BlockId> destination(blocks_.size(), kNoBlock);
    std::vector<ir::BlockId> path;
    const auto resolve = [&](ir::BlockId& target) {
      // A block on the path is its own destination for now, which ends a cycle of empty blocks.
      for (path.clear(); destination[target] == kNoBlock;) {
        destination[target] = target;
        path.push_back(target);
        if (canBypass(target)) target = editor_.fallsInto(target);
      }
      target = destination[target];
      for (const ir::BlockId passed : path) destination[passed] = target;
    };
    for (ir::BlockId block = 0; block < blocks_.size(); ++block) {
      editor_.forEachTarget(block, [&](ir::BlockId& edge) {
        ir::BlockId target = edge;
        resolve(target);
        edge = target;
      });
      dropPlainBranch(block);
    }
  }

  /// Returns the blocks that remain.
  std::vector<ir::BlockId> mergeChains() {
    analysis::Graph graph(blocks_.size());
    for (ir::BlockId block = 0; block < blocks_.size(); ++block) {
      editor_.forEachTarget(block, [&](ir::BlockId target) { graph[block].push_back(target); });
    }
    const std::vector<uint32_t> reachable = analysis::DepthFirst(graph, 0).preOrder;
    std::vector<uint32_t> entries(blocks_.size());
    entries[0] = 1;
    for (const ir::BlockId block : reachable) {
      for (const ir::BlockId target : graph[block]) ++entries[target];
    }

    for (const ir::BlockId block : reachable) {
      std::vector<ir::Instruction>& code = blocks_[block].instructions;
      while (entries[block] != 0 && (code.empty() || !code.back().does(ir::Terminates))) {
        const ir::BlockId next = editor_.fallsInto(block);
        if (entries[next] != 1) break;
        std::ranges::move(blocks_[next].instructions, std::back_inserter(code));
        editor_.fallsInto(block) = editor_.fallsInto(next);
        entries[next] = 0;
      }
    }

    std::vector<ir::BlockId> remaining;
    for (ir::BlockId block = 0; block < blocks_.size(); ++block) {
      if (entries[block] != 0) remaining.push_back(block);
    }
    return remaining;
  }

  std::vector<ir::BasicBlock>& blocks_;
  const analysis::Loops& loops_;
  BlockEditor editor_;
};

}  // namespace

Preserved simplifyControlFlow(Unit& unit) {
  Simplifier(unit).run();
  return Preserved::Nothing;
}

}  // namespace ocelot::transforms
