// What is structured stays as it is. The regions that remain are put in a row, in the order in
// which a warp would run them. A thread that leaves a region notes in a register which one it wants
// next, and walks down the row, past the others; the last region of a loop is followed by a test
// that sends it back. So code grows by a few instructions for each region, and none is copied.

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "ocelot/analysis/frontiers.h"
#include "ocelot/transforms/block_editor.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/flow_passes.h"
#include "ocelot/transforms/passes.h"
#include "ocelot/transforms/structured_regions.h"

namespace ocelot::transforms {
namespace {

using ir::BlockId;
using ir::Instruction;
using ir::Operand;

/// Turns a branch to a bare `ret` into a `ret`. Threads that return early then need not walk down
/// the row, where others might wait for them at a barrier.
Preserved returnInPlace(Unit& unit) {
  std::vector<ir::BasicBlock>& blocks = unit.function.blocks;
  for (ir::BasicBlock& block : blocks) {
    if (block.instructions.empty()) continue;
    Instruction& last = block.instructions.back();
    if (last.opcode() != ir::Opcode::Bra) continue;
    const ir::BasicBlock& target = blocks[last.operands.front().id];
    if (!analysis::leavesAtOnce(target)) continue;
    const bool exits = target.instructions.front().opcode() == ir::Opcode::Exit;
    last.mnemonic = &ir::mnemonic(exits ? "exit" : "ret");
    last.operands.clear();
  }
  return Preserved::Nothing;
}

/// Puts each guarded `brx` behind a branch. `BlockEditor::commit` may do so at any time, which can
/// spoil a structure that has just been made.
Preserved unguardSwitches(Unit& unit) {
  std::vector<ir::BasicBlock>& blocks = unit.function.blocks;
  BlockEditor editor(unit.function);
  std::vector<BlockId> order;
  for (BlockId block = 0, count = blocks.size(); block < count; ++block) {
    order.push_back(block);
    if (blocks[block].instructions.empty()) continue;
    Instruction last = blocks[block].instructions.back();
    if (last.opcode() != ir::Opcode::Brx || !last.guard) continue;
    const BlockId inner = order.emplace_back(editor.add(kNoBlock));
    blocks[block].instructions.pop_back();
    editor.skipUnless(block, *last.guard, std::exchange(editor.fallsInto(block), inner), last);
    blocks[inner].instructions.emplace_back(std::move(last)).guard.reset();
  }
  editor.commit(order);
  return Preserved::Nothing;
}

/// Follows `orderBlocks`, by which a region is the source of at most one edge that leads back.
class Lineariser {
 public:
  explicit Lineariser(Unit& unit)
      : function_(unit.function),
        editor_(function_),
        regions_(unit.analyses.get<StructuredRegions>()),
        placeOf_(function_.blocks.size()),
        wanted_(Operand::reg(function_.addRegister(ir::Type::B32))) {
    for (const BlockId entry : regions_.entries) {
      placeOf_[entry] = row_.size();
      row_.push_back({.entry = entry, .start = entry});
    }
    for (BlockId block = 0; block < placeOf_.size(); ++block) {
      row_[placeOf_[regions_.regionOf[block]]].blocks.push_back(block);
      // `commit` puts back those jumps that are still needed.
      std::vector<Instruction>& code = function_.blocks[block].instructions;
      if (code.empty() || code.back().opcode() != ir::Opcode::Bra || code.back().guard) continue;
      editor_.fallsInto(block) = code.back().operands.front().id;
      code.pop_back();
    }
  }

  void run() {
    addGates();
    for (uint32_t place = 0; place < row_.size(); ++place) connect(place);
    std::vector<BlockId> order;
    for (const Region& region : row_) {
      if (region.isGated()) order.push_back(region.start);
      order.insert(order.end(), region.blocks.begin(), region.blocks.end());
    }
    editor_.commit(order);
  }

 private:
  struct Region {
    BlockId entry;
    /// Its gate, if threads may come by that want a later region; otherwise its entry.
    BlockId start;
    std::vector<BlockId> blocks;

    bool isGated() const { return start != entry; }
  };

  void addGates() {
    BlockId furthest = 0;
    for (Region& region : row_) {
      if (furthest > region.entry) region.start = editor_.add(region.entry);
      for (const BlockId next : regions_.successors[region.entry]) {
        furthest = std::max(furthest, next);
      }
    }
  }

  void connect(uint32_t place) {
    Region& region = row_[place];
    const std::vector<BlockId>& targets = regions_.successors[region.entry];
    const BlockId following = place + 1 < row_.size() ? row_[place + 1].start : kNoBlock;
    const auto back =
        std::ranges::find_if(targets, [&](BlockId next) { return next <= region.entry; });
    const bool loops = back != targets.end();
    const auto isDirect = [&](BlockId next) {
      return next == following || (next <= region.entry && !row_[placeOf_[next]].isGated());
    };
    if (std::ranges::all_of(targets, isDirect) && !(loops && region.isGated())) {
      if (region.isGated()) branchIf("ne", region.start, place, following);
      return;
    }

    BlockId after = following;
    if (loops) {
      const BlockId header = row_[placeOf_[*back]].start;
      function_.blocks[header].pragmas = std::exchange(function_.blocks[*back].pragmas, {});
      after = editor_.add(following == kNoBlock ? header : following);
      if (following != kNoBlock) branchIf("eq", after, placeOf_[*back], header);
    }
    if (region.isGated()) branchIf("ne", region.start, place, after);
    redirect(region, targets, after);
    if (loops) region.blocks.push_back(after);
  }

  /// Makes the edges that leave a region note their target and lead to `after`.
  void redirect(Region& region, const std::vector<BlockId>& targets, BlockId after) {
    std::map<BlockId, BlockId> noteFor;
    for (const BlockId target : targets) noteFor[target] = kNoBlock;
    for (const BlockId block : std::vector(region.blocks)) {
      if (targets.size() == 2 && selectTarget(block, noteFor, after)) return;
      std::vector<BlockId> leaving;
      editor_.forEachTarget(block, [&](BlockId target) { leaving.push_back(target); });
      for (const BlockId target : leaving) {
        const auto note = noteFor.find(target);
        if (note == noteFor.end() || note->second != kNoBlock) continue;
        note->second = region.blocks.emplace_back(editor_.add(after));
        emitterFor(note->second, block).emit("mov.b32", {wanted_, numberOf(target)});
      }
      editor_.forEachTarget(block, [&](BlockId& target) {
        if (const auto note = noteFor.find(target); note != noteFor.end()) target = note->second;
      });
    }
  }

  /// If `block` ends in the `bra` that chooses between the targets, puts a `selp` in its place.
  bool selectTarget(BlockId block, const std::map<BlockId, BlockId>& targets, BlockId after) {
    std::vector<Instruction>& code = function_.blocks[block].instructions;
    if (code.empty() || code.back().opcode() != ir::Opcode::Bra || !code.back().guard) return false;
    const Instruction branch = code.back();
    BlockId ifSet = branch.operands.front().id;
    BlockId ifClear = editor_.fallsInto(block);
    if (!targets.contains(ifSet) || !targets.contains(ifClear)) return false;
    if (branch.guard->negated) std::swap(ifSet, ifClear);
    code.pop_back();
    Emitter(function_, code, branch)
        .emit("selp.b32",
              {wanted_, numberOf(ifSet), numberOf(ifClear), Operand::reg(branch.guard->predicate)});
    editor_.fallsInto(block) = after;
    return true;
  }

  /// Ends `block` with a branch that depends on whether the region at `place` is wanted.
  void branchIf(const std::string& comparison, BlockId block, uint32_t place, BlockId target) {
    Emitter emitter = emitterFor(block, row_[place].entry);
    const Operand holds = emitter.compute(ir::Type::Pred, "setp." + comparison + ".b32",
                                          {wanted_, Operand::immediate(place)});
    emitter.emit("bra", {Operand::label(target)}).guard = ir::Guard{holds.id};
  }

  Operand numberOf(BlockId region) const { return Operand::immediate(placeOf_[region]); }

  Emitter emitterFor(BlockId block, BlockId origin) {
    const std::vector<Instruction>& code = function_.blocks[origin].instructions;
    return {function_, function_.blocks[block].instructions,
            code.empty() ? Instruction{.line = function_.line} : code.front()};
  }

  ir::Function& function_;
  BlockEditor editor_;
  const StructuredRegions& regions_;
  std::vector<Region> row_;
  /// By the entry of a region.
  std::vector<uint32_t> placeOf_;
  /// The place in the row that the thread is on its way to.
  Operand wanted_;
};

Preserved linearise(Unit& unit) {
  if (unit.analyses.get<StructuredRegions>().isStructured()) return Preserved::Everything;
  Lineariser(unit).run();
  return Preserved::Nothing;
}

}  // namespace

Preserved structureControlFlow(Unit& unit) {
  if (unit.analyses.get<StructuredRegions>().isStructured()) return Preserved::Everything;
  // As `Preparer` does. One test for all the back edges would make one loop of two.
  return pipeline({repeated(separateLoops, kSharedHeaderDepth), simplifyControlFlow, returnInPlace,
                   unguardSwitches, orderBlocks, linearise})(unit);
}

}  // namespace ocelot::transforms
