#include "ocelot/runtime/event.h"

#include "ocelot/runtime/context.h"

namespace ocelot::runtime {

std::shared_ptr<const executive::Marker> Event::marker() const {
  const std::lock_guard lock(mutex_);
  return marker_;
}

void Event::setMarker(std::shared_ptr<const executive::Marker> marker) {
  const std::lock_guard lock(mutex_);
  marker_ = std::move(marker);
}

bool Event::query() const {
  context_->checkUsable();
  if (const auto point = marker(); point && !point->reached()) {
    return false;
  }
  context_->checkLaunches();
  return true;
}

void Event::synchronize() const {
  if (const auto point = marker()) {
    point->wait();
  }
  context_->collect();
}

std::optional<double> Event::millisecondsSince(const Event& start) const {
  context_->checkUsable();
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
