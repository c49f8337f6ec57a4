#pragma once

#include <map>
#include <vector>

#include "ocelot/checkers/model/threads.h"

namespace ocelot::checkers {

/// The order of the work that kernels queue. It runs one piece at a time after its parent, but only
/// follows the thread that queued it and the earlier work of its stream; a tail launch follows all.
class Families {
 public:
  /// Sets the parent of an operation that begins, and what it follows.
  void begin(Activity& activity, trace::Parent parent);
  /// `released` is what the queuing thread has done and knows.
  void add(const Launch& launch, const trace::QueueEvent& work, Clock released);

 private:
  /// The block that owns a stream, or 0, and its handle.
  using Stream = std::pair<BlockNumber, uint64_t>;

  struct Queued {
    Stream stream;
    Clock known;
    /// Events are not told apart: work that is queued after a wait follows all that was before.
    bool followsSiblings = false;
  };

  struct Family {
    const Operation* parent = nullptr;
    std::vector<Queued> queued;
    /// For each stream, what its next work follows.
    std::map<Stream, Clock> streams;
    /// What the threads that have recorded events had done.
    Clock recorded;
    bool usesEvents = false;
  };

  /// By the host's stream, and then by `LaunchEvent::id`.
  std::map<uint32_t, std::map<uint64_t, Family>> families_;
};

}  // namespace ocelot::checkers
