#include "ocelot/transforms/block_editor.h"

#include <utility>

#include "ocelot/transforms/emitter.h"

namespace ocelot::transforms {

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
    std::vector<ir::Instruction>& code =
        blocks.emplace_back(std::move(function_.blocks[id])).instructions;
    if (!code.empty()) origin = {.line = code.back().line, .location = code.back().location};

    ir::BlockId next = fallsInto_[id];
    const auto isInPlace = [&](ir::BlockId target) { return place[target] == place[id] + 1; };
    if (next == kNoBlock || isInPlace(next)) continue;
    if (!code.empty() && code.back().does(ir::Terminates)) {
      if (ir::Instruction& last = code.back(); last.opcode() == ir::Opcode::Bra) {
        ir::BlockId& target = last.operands.front().id;
        if (isInPlace(target) || place[target] < place[next]) {
          std::swap(target, next);
          last.guard->negated = !last.guard->negated;
        }
      }
      if (isInPlace(next)) continue;
      blocks.emplace_back();
    }
    Emitter(function_, blocks.back().instructions, origin).emit("bra", {ir::Operand::label(next)});
  }

  function_.blocks = std::move(blocks);
  fallsInto_.assign(function_.blocks.size(), kNoBlock);
  for (ir::BlockId block = 0; block < function_.blocks.size(); ++block) {
    forEachTarget(block, [&](ir::BlockId& target) { target = newId[target]; });
  }
}

}  // namespace ocelot::transforms
