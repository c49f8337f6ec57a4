#include "ocelot/runtime/event.h"

#include "ocelot/executive/observation.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/graph/capture.h"
#include "ocelot/runtime/sharing/shared_event.h"

namespace ocelot::runtime {

std::shared_ptr<const executive::Marker> Event::marker() const {
  const std::lock_guard lock(mutex_);
  return shared_ ? shared_->marker() : marker_;
}

void Event::record(executive::Queue& queue) {
  if (shared_) {
    shared_->record(queue);
  }
  auto marker = queue.mark(timed_);
  const std::lock_guard lock(mutex_);
  marker_ = std::move(marker);
  capturedPoint_.reset();
}

std::shared_ptr<const CapturedPoint> Event::capturedPoint() const {
  const std::lock_guard lock(mutex_);
  return capturedPoint_;
}

void Event::setCapturedPoint(std::shared_ptr<const CapturedPoint> point) {
  const std::lock_guard lock(mutex_);
  capturedPoint_ = std::move(point);
}

bool Event::query() const {
  checkWaitFor(*this);
  context_->checkUsable();
  if (const auto point = marker()) {
    if (!point->reached()) {
      return false;
    }
    // Observers learn from this that the host knows.
    if (executive::Observers::exist()) point->wait();
  }
  context_->checkLaunches();
  return true;
}

void Event::synchronize() const {
  checkWaitFor(*this);
  if (const auto point = marker()) {
    point->wait();
  }
  context_->collect();
}

std::optional<double> Event::millisecondsSince(const Event& start) const {
  context_->checkUsable();
  require(!capturedPoint() && !start.capturedPoint());
  const auto from = start.marker();
  const auto to = marker();
  require(timed_ && start.timed_ && from && to && context_ == start.context_,
          Status::InvalidHandle);
  if (!from->reached() || !to->reached()) {
    return std::nullopt;
  }
  return to->millisecondsSince(*from);
}

}  // namespace ocelot::runtime
