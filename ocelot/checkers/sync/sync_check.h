#pragma once

#include <chrono>
#include <optional>

#include "ocelot/checkers/model/model.h"

namespace ocelot::checkers {

/// Barriers, member masks and deadlock.
class SyncCheck {
 public:
  explicit SyncCheck(Model& model) : model_(model) {}

  /// Notes in `Warp::members` the masks that the lanes of a collective name, and checks them.
  /// Returns the lanes that any of them names.
  LaneMask readMembers(const Cursor& at);
  /// `block.arrivals` still has those that it joins.
  void complete(const Block& block, const trace::BarrierEvent& barrier);
  /// The scheduler has found that all threads of a cluster wait.
  void reportDeadlock(const Cursor& at, std::string_view explanation);

  /// Something has happened that may end a wait.
  void noteProgress() { hasProgressed_ = true; }
  /// A thread has looked whether its wait is over.
  void notePoll(const Witness& witness) {
    poller_ = witness;
    ++polls_;
  }
  /// Called every `instructions`. Throws `hydrazine::Error` once all launches have long done
  /// nothing but poll memory that only they can change.
  void watchForLivelock(unsigned instructions);

 private:
  void reportMask(const Cursor& at, unsigned lane,
                  std::optional<std::pair<unsigned, LaneMask>> other);
  void reportDivergence(const Block& block, const Arrival& one, const Arrival& other);

  Model& model_;
  bool hasProgressed_ = false;
  unsigned polls_ = 0;
  Witness poller_;
  std::optional<std::chrono::steady_clock::time_point> stalledSince_;
};

}  // namespace ocelot::checkers
