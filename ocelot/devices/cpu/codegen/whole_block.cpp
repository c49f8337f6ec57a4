// Each part of the kernel is a loop over the groups, and the barrier at which they all stop decides
// which loop comes next. What is common to the block lives outside the loops.

#include "ocelot/devices/cpu/codegen/whole_block.h"

#include <algorithm>
#include <set>

namespace ocelot::cpu {
namespace {

using executive::PointId;
using llvm::BasicBlock;

class BlockEmitter {
 public:
  BlockEmitter(Builder& builder, const Plan& plan, GroupCode& code, llvm::Function& region)
      : b_(builder),
        plan_(plan),
        code_(code),
        count_(plan.lockstep->groups ? static_cast<Value*>(b_.getInt64(*plan.lockstep->groups))
                                     : region.getArg(kCount)),
        blocks_(plan.lockstep->blocksTogether > 1 ? region.getArg(kFrom) : nullptr),
        indexX_(b_.at(region.getArg(kBlock), offsetof(executive::Block, index))),
        finished_(b_.getInt32(executive::kFinished)),
        starts_(plan.stops.all().size()) {}

  void emit() {
    llvm::Type* common = llvm::ArrayType::get(b_.getInt64Ty(), plan_.frame.commonCount);
    commonIn_ = b_.newVariable(common);
    commonOut_ = b_.newVariable(common);
    point_ = b_.newVariable(b_.getInt32Ty());
    b_.CreateStore(b_.getInt32(executive::kEntryPoint), point_);

    if (blocks_) firstX_ = load(indexX_);

    const auto& parts = code_.parts();
    for (const PointSet& points : parts) {
      BasicBlock* start = b_.newBlock("part");
      for (const PointId point : points) starts_[point] = start;
    }
    done_ = b_.newBlock("done");
    b_.CreateBr(starts_[executive::kEntryPoint]);
    for (size_t part = 0; part < parts.size(); ++part) emitPart(part);
    b_.SetInsertPoint(done_);
    b_.CreateRet(finished_);
  }

 private:
  struct Group {
    Value* index;
    Value* frame;
    Value* blockX = nullptr;
  };

  bool isStep(PointId point) const { return plan_.stops.all()[point].isStep; }
  Value* load(Value* pointer) { return b_.CreateLoad(b_.getInt32Ty(), pointer); }

  void forEachCommon(const PointSet& points,
                     llvm::function_ref<void(llvm::Type* type, uint32_t offset)> body) {
    std::set<ir::RegisterId> live;
    for (const PointId point : points) {
      live.insert(plan_.stops.all()[point].live.begin(), plan_.stops.all()[point].live.end());
    }
    for (const ir::RegisterId id : live) {
      const Storage& storage = plan_.frame.storage[id];
      if (storage.kind != Storage::Kind::Common) continue;
      body(b_.typeOf(plan_.function.registers[id].type), storage.offset);
    }
  }

  /// `count` is an `i64`, and not zero.
  void repeat(Value* count, llvm::function_ref<void(Value* index)> body) {
    if (count == b_.getInt64(1)) return body(b_.getInt64(0));
    BasicBlock* before = b_.GetInsertBlock();
    BasicBlock* loop = b_.newBlock("group");
    BasicBlock* after = b_.newBlock();
    b_.CreateBr(loop);
    b_.SetInsertPoint(loop);
    llvm::PHINode* index = b_.CreatePHI(b_.getInt64Ty(), 2);
    body(index);
    Value* next = b_.CreateAdd(index, b_.getInt64(1), "", true, true);
    index->addIncoming(b_.getInt64(0), before);
    index->addIncoming(next, b_.GetInsertBlock());
    b_.CreateCondBr(b_.CreateICmpULT(next, count), loop, after);
    b_.SetInsertPoint(after);
  }

  void forEachGroup(llvm::function_ref<void(const Group&)> body) {
    if (!blocks_) return repeat(count_, [&](Value* index) { body({index, code_.frameOf(index)}); });

    const executive::Dim3 shape = *plan_.variant.block;
    const uint32_t rows = shape.y * shape.z;
    Value* perRow = b_.getInt64(*plan_.lockstep->groups / rows);
    Value* blocks = b_.CreateZExt(blocks_, b_.getInt64Ty());
    const auto within = [&](Value* outer, Value* size, Value* inner) {
      return b_.CreateAdd(b_.CreateMul(outer, size), inner);
    };
    repeat(b_.getInt64(rows), [&](Value* row) {
      repeat(blocks, [&](Value* block) {
        Value* x = b_.CreateAdd(firstX_, b_.CreateTrunc(block, b_.getInt32Ty()));
        // For the host, should it have to execute an instruction or describe a fault.
        b_.CreateStore(x, indexX_, /*isVolatile=*/true);
        repeat(perRow, [&](Value* column) {
          Value* frame = plan_.stops.any() ? within(within(row, blocks, block), perRow, column)
                                           : b_.getInt64(0);
          body({within(row, perRow, column), code_.frameOf(frame), x});
        });
      });
    });
  }

  Value* run(size_t part, const Group& group, Value* from) {
    return code_.call({part, group.index, group.frame, from, commonIn_, commonOut_, group.blockX});
  }

  Value* pointOf(const Group& group) {
    return b_.at(group.frame, offsetof(executive::Frame, point));
  }

  /// Runs a group, if `condition` holds, and notes the barrier that it comes to.
  void runIf(Value* condition, size_t part, const Group& group, Value* from, Value* isStepping) {
    const auto runGroup = [&] {
      Value* stop = run(part, group, from);
      b_.CreateStore(stop, pointOf(group));
      Value* steps = b_.getFalse();
      if (isStepping) {
        steps = isStepPoint(stop);
        b_.CreateStore(b_.CreateOr(steps, b_.CreateLoad(b_.getInt1Ty(), isStepping)), isStepping);
      }
      Value* isElsewhere = b_.CreateOr(steps, b_.CreateICmpEQ(stop, finished_));
      b_.CreateStore(b_.CreateSelect(isElsewhere, load(point_), stop), point_);
      return Values{};
    };
    b_.branch(condition, runGroup, [] { return Values{}; }, false);
  }

  /// The steps come last among the points.
  Value* isStepPoint(Value* point) {
    const auto& stops = plan_.stops.all();
    const auto first = std::ranges::find_if(stops, &Stop::isStep) - stops.begin();
    return b_.CreateICmpSGE(point, b_.getInt32(first));
  }

  Value* isLive(const Group& group, Value* from) {
    Value* starts = b_.CreateICmpEQ(from, b_.getInt32(executive::kEntryPoint));
    if (starts == b_.getTrue()) return starts;
    return b_.CreateOr(starts, b_.CreateICmpNE(load(pointOf(group)), finished_));
  }

  /// Round after round, each group that is in a stepped loop takes one turn of it.
  void emitRounds(size_t part, Value* from) {
    Value* isFirst = b_.newVariable(b_.getInt1Ty());
    Value* isStepping = b_.newVariable(b_.getInt1Ty());
    b_.CreateStore(b_.getTrue(), isFirst);
    BasicBlock* round = b_.newBlock("round");
    b_.CreateBr(round);
    b_.SetInsertPoint(round);
    b_.CreateStore(b_.getFalse(), isStepping);
    Value* first = b_.CreateLoad(b_.getInt1Ty(), isFirst);
    forEachGroup([&](const Group& group) {
      Value* own = load(pointOf(group));
      runIf(b_.CreateSelect(first, isLive(group, from), isStepPoint(own)), part, group,
            b_.CreateSelect(first, from, own), isStepping);
    });
    b_.CreateStore(b_.getFalse(), isFirst);
    BasicBlock* after = b_.newBlock();
    b_.CreateCondBr(b_.CreateLoad(b_.getInt1Ty(), isStepping), round, after);
    b_.SetInsertPoint(after);
  }

  void emitPart(size_t part) {
    const PointSet& points = code_.parts()[part];
    PointSet stops = code_.stopsOf(part);
    const bool steps = std::erase_if(stops, [&](PointId point) { return isStep(point); }) != 0;
    const bool hasOneStart =
        std::ranges::count_if(points, [&](PointId point) { return !isStep(point); }) == 1;

    b_.SetInsertPoint(starts_[points.front()]);
    Value* from = hasOneStart ? b_.getInt32(points.front()) : load(point_);
    b_.CreateStore(finished_, point_);
    forEachCommon(points, [&](llvm::Type* type, uint32_t offset) {
      b_.CreateStore(b_.CreateLoad(type, b_.at(commonOut_, offset)), b_.at(commonIn_, offset));
    });
    // Otherwise LLVM would carry the old values through the loop, in case no group replaces them.
    forEachCommon(stops, [&](llvm::Type* type, uint32_t offset) {
      b_.CreateStore(llvm::UndefValue::get(type), b_.at(commonOut_, offset));
    });

    if (steps) {
      emitRounds(part, from);
    } else if (plan_.lockstep->groupsDrift) {
      forEachGroup(
          [&](const Group& group) { runIf(isLive(group, from), part, group, from, nullptr); });
    } else {
      forEachGroup([&](const Group& group) { b_.CreateStore(run(part, group, from), point_); });
    }

    llvm::SwitchInst* next = b_.CreateSwitch(load(point_), done_);
    for (const PointId stop : stops) next->addCase(b_.getInt32(stop), starts_[stop]);
  }

  Builder& b_;
  const Plan& plan_;
  GroupCode& code_;
  Value* count_;
  /// How many run together; null if each runs alone.
  Value* blocks_;
  /// The place of `%ctaid.x`, and its value in the first of those.
  Value* indexX_;
  Value* firstX_ = nullptr;
  Value* finished_;
  /// By point: where its part begins.
  std::vector<BasicBlock*> starts_;
  BasicBlock* done_ = nullptr;
  Value* commonIn_ = nullptr;
  Value* commonOut_ = nullptr;
  /// The barrier at which the block is.
  Value* point_ = nullptr;
};

}  // namespace

llvm::Function* emitWholeBlock(Builder& b, const Plan& plan, GroupCode& code,
                               llvm::Module& module) {
  llvm::Function* region = declareRegion(b, plan, module, "block");
  BlockEmitter(b, plan, code, *region).emit();
  return region;
}

}  // namespace ocelot::cpu
