#include "ocelot/transforms/block_editor.h"

#include <algorithm>
#include <utility>

#include "ocelot/transforms/emitter.h"

namespace ocelot::transforms {
namespace {

/// Makes `jump` what follows the last of `blocks`. `place` is the new order by old block number,
/// and `nextPlace` that of the block that will come next.
void appendJump(std::vector<ir::BasicBlock>& blocks, ir::Instruction jump,
                const std::vector<uint32_t>& place, uint32_t nextPlace) {
  std::vector<ir::Instruction>& code = blocks.back().instructions;
  if (code.empty() || !code.back().does(ir::Terminates)) {
    code.push_back(std::move(jump));
    return;
  }
  const auto placeOf = [&](const ir::Operand& operand) {
    return operand.kind == ir::Operand::Kind::Label ? place[operand.id] : kNoBlock;
  };
  const auto leadsToNext = [&](const ir::Instruction& branch) {
    return branch.opcode() == ir::Opcode::Bra && placeOf(branch.operands.front()) == nextPlace;
  };
  ir::Instruction& branch = code.back();
  const auto isEarlier = [&](const ir::Operand& operand) {
    return placeOf(operand) < placeOf(jump.operands.front());
  };
  if (leadsToNext(branch) || std::ranges::any_of(branch.operands, isEarlier)) {
    jump.guard = {branch.guard->predicate, !branch.guard->negated};
    branch.guard.reset();
    std::swap(branch, jump);
  }
  if (!leadsToNext(jump)) blocks.emplace_back().instructions.push_back(std::move(jump));
}

}  // namespace

BlockEditor::BlockEditor(ir::Function& function) : function_(function) {
  const size_t count = function.blocks.size();
  for (ir::BlockId block = 0; block < count; ++block) {
    const bool falls = block + 1 < count && analysis::fallsThrough(function.blocks[block]);
    fallsInto_.push_back(falls ? block + 1 : kNoBlock);
  }
}

ir::BlockId BlockEditor::add(ir::BlockId fallsInto) {
  function_.blocks.emplace_back();
  fallsInto_.push_back(fallsInto);
  return fallsInto_.size() - 1;
}

ir::BlockId BlockEditor::addAfter(ir::BlockId block) {
  const ir::BlockId added = add(fallsInto_[block]);
  fallsInto_[block] = added;
  return added;
}

void BlockEditor::skipUnless(ir::BlockId block, ir::Guard guard, ir::BlockId target,
                             const ir::Instruction& origin) {
  Emitter emitter(function_, function_.blocks[block].instructions, origin);
  emitter.emit("bra", {ir::Operand::label(target)}).guard = {guard.predicate, !guard.negated};
}

void BlockEditor::commit(const std::vector<ir::BlockId>& order) {
  std::vector<uint32_t> place(function_.blocks.size());
  for (uint32_t i = 0; i < order.size(); ++i) place[order[i]] = i;

  std::vector<ir::BasicBlock> blocks;
  std::vector<ir::BlockId> newId(place.size());
  ir::Instruction origin{.line = function_.line};
  for (const ir::BlockId id : order) {
    newId[id] = blocks.size();
    const std::vector<ir::Instruction>& code =
        blocks.emplace_back(std::move(function_.blocks[id])).instructions;
    if (!code.empty()) origin = {.line = code.back().line, .location = code.back().location};
    const ir::BlockId next = fallsInto_[id];
    if (next == kNoBlock || place[next] == place[id] + 1) continue;

    std::vector<ir::Instruction> jump;
    Emitter(function_, jump, origin).emit("bra", {ir::Operand::label(next)});
    appendJump(blocks, std::move(jump.front()), place, place[id] + 1);
  }

  function_.blocks = std::move(blocks);
  fallsInto_.assign(function_.blocks.size(), kNoBlock);
  for (ir::BlockId block = 0; block < function_.blocks.size(); ++block) {
    forEachTarget(block, [&](ir::BlockId& target) { target = newId[target]; });
  }
}

}  // namespace ocelot::transforms
