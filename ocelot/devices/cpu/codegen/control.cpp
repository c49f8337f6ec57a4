// Branches, reconvergence and stops.
//
// A uniform branch is a plain one. At a divergent branch, lanes are added to the mask that waits at
// their target, and the lowest-numbered block with any lanes runs next. The frontiers say which
// masks can be other than empty at each place, so only those are ever tested.

#include "ocelot/devices/cpu/codegen/control.h"

#include <llvm/IR/MDBuilder.h>

#include <map>

#include "ocelot/devices/cpu/codegen/families.h"
#include "ocelot/devices/cpu/plan/access.h"
#include "ocelot/ir/queries.h"

namespace ocelot::cpu {
namespace {

using executive::Frame;
using executive::PointId;
using ir::BlockId;
using ir::Opcode;
using llvm::BasicBlock;
using Frontier = std::span<const BlockId>;

/// A copy of a basic block must save about one machine instruction for this many in it.
constexpr size_t kInstructionsPerGain = 6;
/// What a copy saves on each of these. A regular load reads its idle lanes anyway.
constexpr size_t kGainOnScatter = 12;
constexpr size_t kGainOnGather = 3;
constexpr size_t kGainOnBlend = 2;
/// The most instructions of a function that are copied.
constexpr size_t kCopyBudget = 300;

/// Warps that wait for time to pass should do so side by side, and each look at the clock is slow.
constexpr uint32_t kClockTurns = 2;

bool readsClock(const ir::Function& function) {
  return std::ranges::any_of(function.blocks, [](const ir::BasicBlock& block) {
    return std::ranges::any_of(block.instructions, ir::readsClock);
  });
}

class ControlEmitter {
 public:
  explicit ControlEmitter(Emitter& emitter)
      : e_(emitter),
        b_(emitter.b),
        plan_(emitter.plan),
        blocks_(plan_.function.blocks),
        targets_(blocks_.size()),
        resumes_(plan_.stops.all().size()) {}

  std::vector<BasicBlock*> emit() {
    BasicBlock* prologue = b_.GetInsertBlock();
    active_ = b_.newVariable(b_.getInt32Ty());
    turns_ = b_.newVariable(b_.getInt32Ty());
    b_.CreateStore(b_.getInt32(readsClock(plan_.function) ? kClockTurns : executive::kPollTurns),
                   turns_);

    emitEntry();
    for (BlockId id = 0; id < blocks_.size(); ++id) {
      if (id == 0 || !analysis::leavesAtOnce(blocks_[id])) emitBlock(id);
    }
    // Each of these can only call for later ones.
    for (BlockId id = 0; id < blocks_.size(); ++id) {
      if (plan_.stops.beforeHeader(id)) emitPoll(id);
      if (targets_[id].turn) emitTurn(id);
    }

    b_.SetInsertPoint(prologue);
    for (const Target& target : targets_) {
      if (target.waiting) b_.CreateStore(b_.getInt32(0), target.waiting);
    }
    return resumes_;
  }

 private:
  /// The LLVM blocks of a PTX block, made on demand.
  struct Target {
    /// Runs the block for the lanes in `active_`.
    BasicBlock* body = nullptr;
    /// Runs it if lanes are waiting there, and otherwise passes the turn on.
    BasicBlock* turn = nullptr;
    /// For the header of a polling loop: counts a turn of the loop first.
    BasicBlock* poll = nullptr;
    llvm::AllocaInst* waiting = nullptr;
  };

  /// The lanes that go to each block.
  using Edges = std::map<BlockId, Value*>;

  BasicBlock* lazily(BasicBlock*& block, const char* kind, BlockId id) {
    if (!block) block = b_.newBlock(kind + llvm::Twine(id));
    return block;
  }
  BasicBlock* body(BlockId id) { return lazily(targets_[id].body, "block", id); }

  Value* waitingAt(BlockId id) {
    if (!targets_[id].waiting) targets_[id].waiting = b_.newVariable(b_.getInt32Ty());
    return targets_[id].waiting;
  }

  Value* load(Value* pointer) { return b_.CreateLoad(b_.getInt32Ty(), pointer); }
  Value* field(size_t offset) { return b_.at(e_.arguments.frame, offset); }
  /// Whether the scheduler reads the frame's header.
  bool isScheduled() const { return !plan_.lockstep; }

  /// Continues in a new block if `condition` holds; `otherwise` emits and ends the other way.
  void unless(Value* condition, llvm::function_ref<void()> otherwise, bool isRare = false) {
    BasicBlock* usual = b_.newBlock();
    BasicBlock* other = b_.newBlock();
    b_.CreateCondBr(
        condition, usual, other,
        isRare ? llvm::MDBuilder(b_.getContext()).createLikelyBranchWeights() : nullptr);
    b_.SetInsertPoint(other);
    otherwise();
    b_.SetInsertPoint(usual);
  }

  void emitEntry() {
    b_.SetInsertPoint(resumes_[executive::kEntryPoint] = b_.newBlock("entry"));
    Value* lanes = plan_.function.isKernel ? b_.loadFixed(b_.getInt32Ty(), e_.arguments.group,
                                                          offsetof(executive::Group, lanes))
                                           : load(field(offsetof(Frame, active)));
    if (plan_.function.isKernel && isScheduled()) {
      b_.CreateStore(lanes, field(offsetof(Frame, alive)));
      b_.CreateStore(b_.getInt32(0), field(offsetof(Frame, localBase)));
    }
    b_.CreateStore(lanes, active_);
    hydrazine::forEachMember(plan_.liveness.liveIn.front(),
                             [&](ir::RegisterId id) { e_.clear(id); });
    b_.CreateBr(body(0));
  }

  void emitBlock(BlockId id) {
    b_.SetInsertPoint(body(id));
    block_ = id;
    Value* lanes = plan_.isWhole(id) ? b_.allLanes() : load(active_);
    if (!plan_.isWhole(id) && gainsFromCopy(id)) {
      unless(b_.CreateICmpNE(lanes, b_.allLanes()), [&] { emitInstructions(id, b_.allLanes()); });
    }
    emitInstructions(id, lanes);
  }

  /// Whether a basic block should have a second copy, for when all lanes are active. That one has
  /// nothing to blend, and stores to scattered addresses without a loop over the mask.
  bool gainsFromCopy(BlockId id) {
    const auto& instructions = blocks_[id].instructions;
    const Frontier frontier = plan_.divergence.frontiers().at(id);
    size_t gain = 0;
    for (const ir::Instruction& instruction : instructions) {
      if (plan_.stops.at(instruction)) return false;
      if (const auto access = Access::of(instruction)) {
        const analysis::Shape shape = plan_.divergence.rules().source(*access->address);
        const bool isScattered = !shape.isAffine() && !shape.affineIndex;
        if (instruction.does(ir::WritesMemory)) {
          gain += isScattered ? kGainOnScatter : kGainOnBlend;
        } else if (isScattered) {
          gain += kGainOnGather;
        }
      }
      for (const ir::Operand& operand : instruction.operands) {
        if (operand.written && operand.isRegister() &&
            plan_.divergence.isNeededAt(frontier, operand.id)) {
          gain += kGainOnBlend;
        }
      }
    }
    if (plan_.lanes == 1 || gain == 0 || gain * kInstructionsPerGain < instructions.size() ||
        instructions.size() > copyBudget_) {
      return false;
    }
    copyBudget_ -= instructions.size();
    return true;
  }

  void emitInstructions(BlockId id, Value* lanes) {
    frontier_ = plan_.divergence.frontiers().at(id);
    e_.beginSegment(lanes, frontier_);
    for (std::span rest = blocks_[id].instructions; !rest.empty();) {
      const ir::Instruction& instruction = rest.front();
      rest = rest.subspan(1);
      if (instruction.does(ir::Terminates)) return emitTerminator(id, instruction);
      if (const auto point = plan_.stops.at(instruction)) {
        emitStop(*point, instruction);
      } else if (!isRecomputed(instruction) && !instruction.does(ir::Synchronises)) {
        Step step(e_, instruction, rest);
        translate(step);
        step.commit();
      }
    }
    jump(id, id + 1);
  }

  bool isRecomputed(const ir::Instruction& instruction) const {
    const auto& operands = instruction.operands;
    return !operands.empty() && operands.front().isRegister() &&
           plan_.frame.storage[operands.front().id].definition == &instruction;
  }

  void emitTerminator(BlockId id, const ir::Instruction& instruction) {
    switch (instruction.opcode()) {
      case Opcode::Bra:
        return emitBranch(id, instruction);
      case Opcode::Brx:
        return emitIndexedBranch(id, instruction);
      case Opcode::Trap:
        return e_.fail(instruction, e_.mask());
      default:
        leave(instruction, e_.mask());
        return passTurn(frontier_);
    }
  }

  void emitBranch(BlockId id, const ir::Instruction& branch) {
    const BlockId taken = branch.operands.front().id;
    // This sees every loop, since a `brx.idx` is given a `bra` for each way back.
    if (plan_.watchesTime && taken <= id) e_.watchTime(branch);
    if (!branch.guard || taken == id + 1) return jump(id, taken);
    const Lanes predicate = e_.read(branch.guard->predicate);
    const BlockId whenTrue = branch.guard->negated ? id + 1 : taken;
    const BlockId whenFalse = branch.guard->negated ? taken : id + 1;
    if (predicate.shape.isUniform()) {
      unless(predicate.value, [&] { jump(id, whenFalse); });
      return jump(id, whenTrue);
    }
    Value* lanes = b_.CreateAnd(b_.maskOf(predicate), e_.mask());
    transfer(id, {{whenTrue, lanes}, {whenFalse, b_.CreateXor(lanes, e_.mask())}});
  }

  void emitIndexedBranch(BlockId id, const ir::Instruction& branch) {
    const Lanes index = e_.read(branch.operands.front());
    const auto labels = std::span(branch.operands).subspan(1);
    Value* indices = index.shape.isUniform() ? index.value : b_.toVector(index);
    Value* beyond = b_.CreateICmpUGE(indices, b_.constantLike(indices, labels.size()));
    Value* lost = b_.CreateAnd(b_.maskOf(beyond), e_.mask());
    unless(b_.CreateIsNull(lost), [&] { e_.fail(branch, lost); }, true);

    if (index.shape.isUniform()) {
      std::map<BlockId, BasicBlock*> cases;
      for (const ir::Operand& label : labels) lazily(cases[label.id], "case", label.id);
      llvm::SwitchInst* choice = b_.CreateSwitch(indices, cases[labels.front().id]);
      for (uint32_t i = 1; i < labels.size(); ++i)
        choice->addCase(b_.getInt32(i), cases[labels[i].id]);
      for (const auto& [target, block] : cases) {
        b_.SetInsertPoint(block);
        jump(id, target);
      }
      return;
    }
    Edges edges;
    for (uint32_t i = 0; i < labels.size(); ++i) {
      Value* lanes =
          b_.CreateAnd(b_.maskOf(b_.CreateICmpEQ(indices, b_.constantLike(indices, i))), e_.mask());
      Value*& edge = edges[labels[i].id];
      edge = edge ? b_.CreateOr(edge, lanes) : lanes;
    }
    transfer(id, edges);
  }

  void jump(BlockId from, BlockId to) { transfer(from, {{to, e_.mask()}}); }

  /// Sends the active lanes on their ways, and goes to the block that runs next.
  void transfer(BlockId from, Edges edges) {
    const bool mayBeEmpty = edges.size() > 1;
    std::erase_if(edges, [&](const auto& edge) {
      if (!analysis::leavesAtOnce(blocks_[edge.first])) return false;
      leave(blocks_[edge.first].instructions.front(), edge.second);
      return true;
    });
    const auto edgeIsNext = [&] {
      return !edges.empty() && (frontier_.empty() || edges.begin()->first < frontier_.front());
    };
    std::optional<std::pair<BlockId, Value*>> first;
    if (edgeIsNext()) {
      first = *edges.begin();
      edges.erase(edges.begin());
    }
    for (const auto& [target, lanes] : edges) {
      b_.CreateStore(b_.CreateOr(load(waitingAt(target)), lanes), waitingAt(target));
    }

    const auto passOn = [&] {
      passTurn(edgeIsNext() ? Frontier(&edges.begin()->first, 1) : frontier_);
    };
    if (!first) return passOn();
    const auto [target, lanes] = *first;
    if (mayBeEmpty) unless(b_.CreateIsNotNull(lanes), passOn);
    b_.CreateStore(lanes, active_);
    const bool polls = target <= from && plan_.stops.beforeHeader(target);
    b_.CreateBr(polls ? lazily(targets_[target].poll, "poll", target) : body(target));
  }

  void leave(const ir::Instruction& how, Value* lanes) {
    if (!isScheduled() || (how.opcode() == Opcode::Ret && !plan_.function.isKernel)) return;
    Value* alive = field(offsetof(Frame, alive));
    b_.CreateStore(b_.CreateAnd(load(alive), b_.CreateNot(lanes)), alive);
  }

  /// No lane is active: the first of the waiting ones run, or the function is finished.
  void passTurn(Frontier frontier) {
    if (!frontier.empty()) {
      b_.CreateBr(lazily(targets_[frontier.front()].turn, "turn", frontier.front()));
      return;
    }
    if (isScheduled())
      b_.CreateStore(b_.getInt32(executive::kFinished), field(offsetof(Frame, point)));
    b_.CreateRet(b_.getInt32(executive::kFinished));
  }

  void emitTurn(BlockId id) {
    b_.SetInsertPoint(targets_[id].turn);
    Value* lanes = load(waitingAt(id));
    b_.CreateStore(b_.getInt32(0), waitingAt(id));
    if (!plan_.isWhole(id)) {
      unless(b_.CreateIsNotNull(lanes), [&] { passTurn(plan_.divergence.frontiers().at(id)); });
    }
    b_.CreateStore(lanes, active_);
    b_.CreateBr(body(id));
  }

  void emitPoll(BlockId header) {
    const PointId point = *plan_.stops.beforeHeader(header);
    b_.SetInsertPoint(lazily(targets_[header].poll, "poll", header));
    block_ = header;
    if (plan_.stops.all()[point].isStep) {
      suspend(point, load(active_));
    } else {
      Value* turns = b_.CreateSub(load(turns_), b_.getInt32(1));
      b_.CreateStore(turns, turns_);
      unless(b_.CreateIsNotNull(turns), [&] { suspend(point, load(active_)); }, true);
      b_.CreateBr(body(header));
    }

    b_.CreateStore(resume(point), active_);
    b_.CreateBr(body(header));
  }

  Value* waitingSlot(size_t position) {
    return field(plan_.frame.waitingOffset + position * sizeof(uint32_t));
  }

  Value* mailbox(size_t operand) {
    return field(plan_.frame.mailboxOffset + operand * executive::kMailboxStride);
  }

  /// Returns to the scheduler, or to the loop over groups. The registers are in the frame already.
  void suspend(PointId point, Value* lanes) {
    const Frontier frontier = plan_.stops.all()[point].frontier;
    Value* waiting = b_.getInt32(0);
    for (size_t i = 0; i < frontier.size(); ++i) {
      Value* there = load(waitingAt(frontier[i]));
      b_.CreateStore(there, waitingSlot(i));
      waiting = b_.CreateOr(there, waiting);
    }
    if (!isScheduled()) {
      if (!plan_.isWhole(block_)) b_.CreateStore(lanes, field(offsetof(Frame, active)));
      e_.leaveCommon(plan_.stops.all()[point].live);
      b_.CreateRet(b_.getInt32(point));
      return;
    }
    b_.CreateStore(b_.getInt32(point), field(offsetof(Frame, point)));
    b_.CreateStore(lanes, field(offsetof(Frame, active)));
    b_.CreateStore(waiting, field(offsetof(Frame, waiting)));
    b_.CreateRet(
        b_.CreateSelect(b_.CreateIsNull(waiting), b_.getInt32(point), b_.getInt32(kStoppedApart)));
  }

  /// Starts the code that resumes at a point, and returns the active lanes.
  Value* resume(PointId point) {
    const Stop& stop = plan_.stops.all()[point];
    b_.SetInsertPoint(resumes_[point] = b_.newBlock("resume" + llvm::Twine(point)));
    Value* lanes = plan_.isWhole(block_) ? b_.allLanes() : load(field(offsetof(Frame, active)));
    if (!isScheduled()) {
      e_.takeCommon(stop.live);
      for (size_t i = 0; i < stop.frontier.size(); ++i) {
        b_.CreateStore(load(waitingSlot(i)), waitingAt(stop.frontier[i]));
      }
    }
    if (!isScheduled() || stop.frontier.empty()) return lanes;

    const auto restoreWaiting = [&] {
      Value* waiting = load(field(offsetof(Frame, waiting)));
      for (size_t i = 0; i < stop.frontier.size(); ++i) {
        b_.CreateStore(b_.CreateAnd(load(waitingSlot(i)), waiting), waitingAt(stop.frontier[i]));
      }
    };
    // Lanes that pass a barrier have left the waiting ones to another strand.
    const bool isBarrier = stop.point.kind == executive::Point::Kind::Barrier;
    if (!isBarrier) restoreWaiting();
    const auto runWaiting = [&] {
      if (isBarrier) restoreWaiting();
      passTurn(stop.frontier);
    };
    unless(b_.CreateIsNotNull(lanes), runWaiting, true);
    return lanes;
  }

  void postSources(const ir::Instruction& instruction) {
    if (executive::isPlainBarrier(instruction)) return;
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const ir::Operand& operand = instruction.operands[i];
      const bool isArgument = instruction.opcode() == Opcode::Call && operand.position != 1;
      if (operand.written || isArgument) continue;
      if (operand.isRegister() || operand.isImmediate()) e_.storeLanes(operand, mailbox(i));
    }
  }

  /// Whether a collective has all its members, but for those that have exited.
  Value* isComplete(Step& step) {
    Value* elsewhere = b_.CreateAnd(load(field(offsetof(Frame, alive))), b_.CreateNot(e_.mask()));
    const auto operand = semantics::memberMaskOperand(step.instruction);
    if (!operand) return b_.CreateIsNull(elsewhere);
    const Lanes members = step.lanes(*operand);
    if (members.shape.isUniform()) return b_.CreateIsNull(b_.CreateAnd(members.value, elsewhere));
    Value* missing = b_.CreateAnd(b_.toVector(members), b_.splat(elsewhere));
    return b_.CreateNot(b_.any(b_.CreateIsNotNull(missing), e_.mask()));
  }

  void emitStop(PointId point, const ir::Instruction& instruction) {
    const auto stopHere = [&] {
      postSources(instruction);
      suspend(point, e_.mask());
    };
    BasicBlock* after = instruction.does(ir::Collective) ? b_.newBlock() : nullptr;
    const auto goOn = [&] {
      b_.CreateStore(e_.mask(), active_);
      b_.CreateBr(after);
    };

    Step step(e_, instruction);
    if (instruction.does(ir::Collective)) {
      unless(isComplete(step), stopHere, true);
      translate(step);
      step.commit();
      goOn();
    } else {
      stopHere();
    }

    Value* lanes = resume(point);
    if (instruction.does(ir::Synchronises)) frontier_ = {};
    e_.beginSegment(lanes, frontier_);
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const ir::Operand& operand = instruction.operands[i];
      if (!operand.written || !operand.isRegister()) continue;
      Value* value = e_.loadLanes(operand, mailbox(i), step.shape);
      e_.write(operand, step.shape.isAffine() ? b_.uniform(value) : b_.varying(value), nullptr,
               false);
    }
    // After a barrier or a call there is only this way on, and the results stay at hand.
    if (!after) return;
    goOn();
    b_.SetInsertPoint(after);
    e_.beginSegment(load(active_), frontier_);
  }

  Emitter& e_;
  Builder& b_;
  const Plan& plan_;
  const std::vector<ir::BasicBlock>& blocks_;
  std::vector<Target> targets_;
  std::vector<BasicBlock*> resumes_;
  /// At the instruction that is being emitted.
  BlockId block_ = 0;
  Frontier frontier_;
  /// The mask with which a block is entered.
  llvm::AllocaInst* active_ = nullptr;
  llvm::AllocaInst* turns_ = nullptr;
  size_t copyBudget_ = kCopyBudget;
};

}  // namespace

std::vector<BasicBlock*> emitControlFlow(Emitter& emitter) {
  return ControlEmitter(emitter).emit();
}

}  // namespace ocelot::cpu
