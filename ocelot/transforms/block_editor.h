#pragma once

#include <vector>

#include "ocelot/analysis/control_flow.h"
#include "ocelot/ir/module.h"

namespace ocelot::transforms {

using analysis::kNoBlock;

/// Lets a pass add blocks and move edges without minding where the blocks lie. Until `commit`,
/// blocks keep their numbers, and `fallsInto` says where control goes from the end of each.
class BlockEditor {
 public:
  explicit BlockEditor(ir::Function& function);

  /// `kNoBlock` if the block's last instruction always branches or leaves.
  ir::BlockId& fallsInto(ir::BlockId block) { return fallsInto_[block]; }

  /// Adds an empty block.
  ir::BlockId add(ir::BlockId fallsInto);

  /// Adds an empty block between the end of `block` and what it fell into.
  ir::BlockId addAfter(ir::BlockId block);

  /// Ends `block` with a branch to `target` that is taken when `guard` does not hold.
  void skipUnless(ir::BlockId block, ir::Guard guard, ir::BlockId target,
                  const ir::Instruction& origin);

  /// Calls `visit` with a reference to the target of each edge that leaves a block.
  template <typename Visit>
  void forEachTarget(ir::BlockId block, Visit&& visit) {
    if (std::vector<ir::Instruction>& code = function_.blocks[block].instructions; !code.empty()) {
      for (ir::Operand& operand : code.back().operands) {
        if (operand.kind == ir::Operand::Kind::Label) visit(operand.id);
      }
    }
    if (fallsInto_[block] != kNoBlock) visit(fallsInto_[block]);
  }

  /// Keeps the blocks in `order`, of which the first becomes the entry, and adds a `bra` where one
  /// no longer lies before what it falls into. Where that takes a block of its own, the new block
  /// gets the edge with the earlier target, so it belongs to the same loops as the one before it.
  void commit(const std::vector<ir::BlockId>& order);

 private:
  ir::Function& function_;
  std::vector<ir::BlockId> fallsInto_;
};

}  // namespace ocelot::transforms
