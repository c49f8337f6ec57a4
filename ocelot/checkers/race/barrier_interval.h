#pragma once

#include <span>
#include <vector>

#include "ocelot/checkers/model/run.h"
#include "ocelot/checkers/race/history.h"

namespace ocelot::checkers {

/// A block's accesses to its shared memory since its threads last met. While no word is written by
/// one thread and used by another there can be no race, and the next barrier settles them all. So
/// they are only listed, and go into the history if that stops being so.
class BarrierInterval {
 public:
  /// One run, whose lowest lane the record has.
  struct Entry {
    Record record;
    /// When the lanes of its warp had last met.
    uint32_t warpTime;
    uint32_t address;
    uint32_t bytes;
    uint8_t count;
    bool isUniform;
  };

  /// For a new block. One that is not `alone` in its cluster needs the history throughout.
  void reset(uint64_t sharedBytes, bool alone);
  /// After a barrier of the whole block.
  void restart();

  /// Lists the runs of one instruction, or returns false if they need the history. With `everyRead`
  /// a read is listed even where two warps have read before.
  bool defer(std::span<const Run> runs, const Record& record, uint32_t warpTime, bool everyRead) {
    hasCopies_ |= record.isAsynchronous();
    isOpen_ =
        isOpen_ && !hasCopies_ && !record.isAtomic() && add(runs, record, warpTime, everyRead);
    return isOpen_;
  }

  /// Gives up what was listed, in order, once `defer` has failed.
  template <typename Visit>
  void drain(Visit visit) {
    for (const Entry& entry : entries_) visit(entry);
    entries_.clear();
  }

 private:
  bool add(std::span<const Run> runs, const Record& record, uint32_t warpTime, bool everyRead);
  template <bool kWrites>
  bool addAll(std::span<const Run> runs, const Record& record, uint32_t warpTime, bool everyRead);

  std::vector<Entry> entries_;
  /// For each word, a stamp: the interval and the thread.
  std::vector<int32_t> readers_;
  std::vector<int32_t> writers_;
  int32_t interval_ = 0;
  bool isOpen_ = false;
  bool isAlone_ = false;
  /// A barrier does not settle asynchronous copies.
  bool hasCopies_ = false;
};

}  // namespace ocelot::checkers
