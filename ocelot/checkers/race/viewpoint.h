#pragma once

#include "ocelot/checkers/model/model.h"

namespace ocelot::checkers {

/// Answers whether past accesses happened before what a warp, or a copy, does now.
class Viewpoint {
 public:
  Viewpoint(const Model& model, const Cursor& at)
      : model_(model),
        activity_(*at.launch),
        at_(&at),
        block_(at.block->number),
        warp_(at.warp->index),
        barrierTime_(at.block->order.barrierTime),
        warpTime_(at.warp->order.meetingTime) {}
  Viewpoint(const Model& model, Activity& copy) : model_(model), activity_(copy) {}

  /// Becomes that of a warp of the same block, at some time since the last barrier.
  void moveTo(uint32_t warp, uint32_t meetingTime) {
    warp_ = warp;
    warpTime_ = meetingTime;
  }

  /// Whether stream order or a meeting of the whole block or warp settles it, as mostly they do.
  /// True for an empty record.
  bool plainlyFollows(const Record& past) const {
    if (past.block == block_)
      return past.time < barrierTime_ || (past.warp == warp_ && past.time < warpTime_);
    return past.empty() ||
           (!activity_.operation->holds(past.block) && followsOperationOf(past.block));
  }

  /// The full answer, for one lane on each side.
  bool follows(const Record& past, unsigned pastLane, unsigned lane) const;

  /// Whether it may know of other blocks.
  bool hasAcquired() const {
    return at_ && (!at_->block->order.known.empty() || !at_->warp->order.known.empty() ||
                   at_->warp->order.lanes);
  }

 private:
  bool followsOperationOf(BlockNumber block) const {
    for (const auto& [operation, isPast] : activity_.verdicts) {
      if (operation && operation->holds(block)) return isPast;
    }
    return judgeOperationOf(block);
  }
  bool judgeOperationOf(BlockNumber block) const;
  bool followsRelative(const Operation& other) const;
  /// The latest time that any of a lane's clocks has for a key.
  uint32_t knownTime(Clock::Key key, unsigned lane) const;

  const Model& model_;
  Activity& activity_;
  const Cursor* at_ = nullptr;
  /// No block has this number.
  BlockNumber block_ = ~BlockNumber{0};
  uint32_t warp_ = 0;
  uint32_t barrierTime_ = 0;
  uint32_t warpTime_ = 0;
};

}  // namespace ocelot::checkers
