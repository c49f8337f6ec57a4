#pragma once

#include <map>

#include "ocelot/checkers/model/model.h"

namespace ocelot::checkers {

/// Builds the happens-before relation within launches, from the instructions that synchronise.
class Ordering {
 public:
  void beginLaunch(const Launch& launch);

  /// Members of a warp have met in a collective.
  static void meet(Block& block, Warp& warp, LaneMask members);
  /// Lanes come to a barrier of the block or the cluster.
  static void arrive(const Cursor& at, uint32_t number);
  /// `block.arrivals` still has those that it joins.
  static void complete(Block& block, const trace::BarrierEvent& barrier);
  static void passClusterBarrier(const Cursor& at);
  static void fence(const Cursor& at);

  /// Before and after a strong access is checked.
  void observe(const Cursor& at, std::span<const Run> runs);
  /// Returns whether there was anything to publish.
  bool publish(const Cursor& at, std::span<const Run> runs);

  /// In place of `observe`, for the counter of a cooperative grid's barrier.
  void observeGridBarrier(const Cursor& at, const Run& run);

  /// Before an asynchronous copy. Returns its ticket.
  static uint32_t issueCopy(const Cursor& at);
  static void commitCopies(const Cursor& at);
  static void awaitCopies(const Cursor& at);
  /// Before one lane's access to an mbarrier. `ticket` is that of the last copy.
  void touchMbarrier(const Cursor& at, const trace::Access& access, Block& owner, uint32_t ticket);
  /// After a test of an mbarrier.
  void passMbarrier(const Cursor& at);

  /// All that some lanes have done and know, for others to acquire.
  static Clock release(Block& block, const Warp& warp, LaneMask lanes);

 private:
  static void acquire(Warp& warp, LaneMask lanes, const Clock& clock);
  /// Calls `visit(scope, published)` for each scope that an access reaches.
  template <typename Visit>
  void forEachScope(const Cursor& at, const trace::Access& access, Visit visit);
  static PhaseKnowledge& mbarrierAt(Block& owner, uint64_t address);

  Published published_;
  /// For each stream, the last command that has added to `published_`.
  std::map<uint32_t, uint64_t> publishers_;
  /// What the lanes of the instruction in hand release at an mbarrier.
  Clock arrival_;
  /// For each lane, the mbarrier that the instruction in hand tests.
  std::array<std::pair<Block*, uint64_t>, kWarpSize> tested_ = {};
};

}  // namespace ocelot::checkers
