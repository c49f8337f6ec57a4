#include "ocelot/checkers/race/viewpoint.h"

#include <algorithm>

namespace ocelot::checkers {

using Level = Clock::Level;

bool Viewpoint::judgeOperationOf(BlockNumber block) const {
  const Operation& other = model_.operations.holding(block);
  const trace::StreamPoint own = activity_.order.point;
  // The slices of one copy share a point, as does all that descends from one launch.
  const bool isRelative = other.point.stream == own.stream && other.point.count == own.count;
  const bool isPast = isRelative ? followsRelative(other) : activity_.order.follows(other.point);
  std::shift_right(activity_.verdicts.begin(), activity_.verdicts.end(), 1);
  activity_.verdicts.front() = {&other, isPast};
  return isPast;
}

bool Viewpoint::followsRelative(const Operation& other) const {
  if (!activity_.operation->parent) return true;
  for (const Operation* ancestor = &other; ancestor; ancestor = ancestor->parent) {
    const auto reaches = [&](Level level) {
      return other.firstBlock < activity_.known[Clock::key(ancestor->firstBlock, level)];
    };
    // A grid sees its descendants only if it has waited for them.
    if (ancestor == activity_.operation || reaches(Level::Family) ||
        (ancestor != &other && reaches(Level::Descendants))) {
      return true;
    }
  }
  return false;
}

uint32_t Viewpoint::knownTime(Clock::Key key, unsigned lane) const {
  if (!at_) return activity_.known[key];
  const WarpKnowledge& warp = at_->warp->order;
  uint32_t time = std::max(at_->block->order.known[key], warp.known[key]);
  if (warp.lanes) time = std::max(time, warp.lanes->known[lane][key]);
  if (!at_->step->isUncached) return time;
  // NVIDIA's own idioms leave out the acquiring fence before a volatile or atomic access.
  for (const Fenced* fenced :
       std::array<const Fenced*, 2>{&at_->block->order.fenced, warp.fenced.get()}) {
    if (!fenced) continue;
    for (const Clock& observed : fenced->observed) time = std::max(time, observed[key]);
  }
  return time;
}

bool Viewpoint::follows(const Record& past, unsigned pastLane, unsigned lane) const {
  // A kernel that writes through a pointer of unknown source may meet its own sets of reads.
  if (past.time == Record::kAnyThread) return activity_.operation->holds(past.block);
  Record ended = past;
  if (past.isAsynchronous()) {
    const uint32_t number = past.time - Record::kAsynchronous;
    if (knownTime(Clock::key(past.block, Level::Ticket, number), lane) != 0) return true;
    // Only shared memory has such records, so the block is one of this cluster.
    const Ticket& ticket = at_->launch->blocks.at(past.block)->order.tickets[number - 1];
    if ((ticket.ended & laneBit(pastLane)) == 0) return false;
    ended.time = ticket.time;
  }
  if (plainlyFollows(ended)) return true;
  if (past.block == block_ && past.warp == warp_) {
    const auto& lanes = at_->warp->order.lanes;
    if (pastLane == lane || (lanes && ended.time < lanes->met[lane][pastLane])) return true;
  }
  return ended.time < knownTime(Clock::key(past.block, Level::Block), lane) ||
         ended.time < knownTime(Clock::key(past.block, Level::Warp, past.warp), lane) ||
         ended.time <
             knownTime(Clock::key(past.block, Level::Thread, past.warp * kWarpSize + pastLane),
                       lane);
}

}  // namespace ocelot::checkers
