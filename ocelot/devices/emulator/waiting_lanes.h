#pragma once

#include <array>
#include <utility>

#include "ocelot/devices/emulator/program.h"

namespace ocelot::emulator {

/// The diverged lanes of a frame that are not running, by position. It lies in the frame, so it
/// has no constructor.
class WaitingLanes {
 public:
  static constexpr Position kNowhere = ~Position{0};

  struct Entry {
    Position position;
    LaneMask lanes;
  };

  void clear() {
    entries_[0] = {kNowhere, 0};
    count_ = 0;
  }

  bool empty() const { return count_ == 0; }
  /// `kNowhere` if no lane waits.
  Position lowest() const { return entries_[count_].position; }
  Entry takeLowest() { return entries_[count_--]; }

  void add(Position position, LaneMask lanes) {
    uint32_t index = count_;
    while (entries_[index].position < position) --index;
    if (entries_[index].position == position) {
      entries_[index].lanes |= lanes;
      return;
    }
    for (uint32_t moved = count_++; moved > index; --moved) entries_[moved + 1] = entries_[moved];
    entries_[index + 1] = {position, lanes};
  }

  LaneMask lanes() const {
    LaneMask all = 0;
    for (uint32_t i = 1; i <= count_; ++i) all |= entries_[i].lanes;
    return all;
  }

  void keepOnly(LaneMask kept) {
    const uint32_t count = std::exchange(count_, 0);
    for (uint32_t i = 1; i <= count; ++i) {
      const LaneMask lanes = entries_[i].lanes & kept;
      if (lanes != 0) entries_[++count_] = {entries_[i].position, lanes};
    }
  }

 private:
  uint32_t count_;
  /// From the highest position down, after one entry that is `kNowhere`.
  std::array<Entry, kWarpSize + 1> entries_;
};

}  // namespace ocelot::emulator
