#include <algorithm>
#include <utility>

#include "ocelot/ir/queries.h"
#include "ocelot/transforms/block_editor.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

bool needsBranch(const ir::Instruction& instruction) {
  return instruction.guard && !instruction.mnemonic->isPure() &&
         instruction.opcode() != ir::Opcode::Bra;
}

/// Whether `next` runs in exactly the lanes that ran `previous`, and can share its branch.
bool sharesGuard(const ir::Instruction& previous, ir::Guard guard, const ir::Instruction& next) {
  return next.guard && next.guard->predicate == guard.predicate &&
         next.guard->negated == guard.negated && !next.does(ir::Terminates) &&
         !ir::writes(previous, guard.predicate);
}

void splitBlock(ir::Function& function, BlockEditor& editor, ir::BlockId block,
                std::vector<ir::BlockId>& order) {
  std::vector<ir::Instruction> code = std::exchange(function.blocks[block].instructions, {});
  for (auto next = code.begin(); next != code.end();) {
    if (!needsBranch(*next)) {
      function.blocks[block].instructions.push_back(std::move(*next++));
      continue;
    }
    const ir::Guard guard = *next->guard;
    const ir::BlockId guarded = editor.addAfter(block);
    const bool isLast = next + 1 == code.end();
    const ir::BlockId after = isLast ? editor.fallsInto(guarded) : editor.addAfter(guarded);
    editor.skipUnless(block, guard, after, *next);
    if (next->does(ir::Terminates)) editor.fallsInto(guarded) = kNoBlock;

    std::vector<ir::Instruction>& body = function.blocks[guarded].instructions;
    do {
      body.emplace_back(std::move(*next++)).guard.reset();
    } while (next != code.end() && sharesGuard(body.back(), guard, *next));
    order.push_back(guarded);
    if (!isLast) order.push_back(after);
    block = after;
  }
}

}  // namespace

Preserved guardsToBranches(Unit& unit) {
  ir::Function& function = unit.function;
  BlockEditor editor(function);
  std::vector<ir::BlockId> order;
  const size_t count = function.blocks.size();
  for (ir::BlockId block = 0; block < count; ++block) {
    order.push_back(block);
    if (std::ranges::any_of(function.blocks[block].instructions, needsBranch)) {
      splitBlock(function, editor, block, order);
    }
  }
  if (order.size() == count) return Preserved::Everything;
  editor.commit(order);
  return Preserved::Nothing;
}

}  // namespace ocelot::transforms
