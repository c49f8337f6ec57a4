#include "ocelot/checkers/race/families.h"

#include <limits>

namespace ocelot::checkers {

using trace::QueueEvent;

void Families::begin(Activity& activity, trace::Parent parent) {
  const auto ofStream = families_.find(activity.order.point.stream);
  if (ofStream == families_.end()) return;
  if (parent.launch == 0) return void(families_.erase(ofStream));
  Family& family = ofStream->second.at(parent.launch);
  const Queued& queued = family.queued.at(parent.index);
  Operation& operation = *activity.operation;
  operation.parent = family.parent;
  activity.known = queued.known;

  const uint64_t stream = queued.stream.second;
  if (stream == QueueEvent::kTailStream || queued.followsSiblings) {
    const auto level =
        stream == QueueEvent::kTailStream ? Clock::Level::Family : Clock::Level::Descendants;
    activity.known.raise(Clock::key(family.parent->firstBlock, level), operation.firstBlock);
  }
  if (stream == QueueEvent::kFireAndForgetStream) return;
  Clock& next = family.streams[queued.stream];
  activity.known.join(next);
  next = activity.known;
  next.raise(Clock::key(operation.firstBlock, Clock::Level::Family),
             std::numeric_limits<uint32_t>::max());
}

void Families::add(const Launch& launch, const QueueEvent& work, Clock released) {
  Family& family = families_[launch.order.point.stream][launch.event->id];
  family.parent = launch.operation;
  if (work.kind == QueueEvent::Kind::RecordEvent) return family.recorded.join(released);
  if (work.kind == QueueEvent::Kind::AwaitEvent) {
    family.usesEvents = true;
    return;
  }
  if (family.usesEvents) released.join(family.recorded);
  const bool isImplicit = work.stream < QueueEvent::kTailStream;
  const Stream stream =
      isImplicit ? Stream(launch.blockAt(work.block).number, 0) : Stream(0, work.stream);
  family.queued.push_back({stream, std::move(released), family.usesEvents});
}

}  // namespace ocelot::checkers
