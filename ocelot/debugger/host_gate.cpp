#include "ocelot/debugger/host_gate.h"

#include <chrono>

namespace ocelot::debugger {

void HostGate::submit(uint64_t command) {
  submitted_[std::this_thread::get_id()] = command;
  unfinished_.insert(command);
}

void HostGate::awaitSubmitted(std::unique_lock<std::mutex>& lock) {
  constexpr std::chrono::seconds kPatience(1);
  const auto own = submitted_.extract(std::this_thread::get_id());
  if (!own || unfinished_.contains(overdue_)) return;
  const auto hasEnded = [&] { return !unfinished_.contains(own.mapped()); };
  for (uint64_t stops = stops_; !ended_.wait_for(lock, kPatience, hasEnded); stops = stops_) {
    if (stops != stops_) continue;
    overdue_ = own.mapped();
    return;
  }
}

void HostGate::end(uint64_t command) {
  unfinished_.erase(command);
  ended_.notify_all();
}

}  // namespace ocelot::debugger
