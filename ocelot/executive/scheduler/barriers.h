#pragma once

#include <array>
#include <bitset>
#include <span>

#include "ocelot/executive/scheduler/warp.h"

namespace ocelot::executive {

/// Tells observers that a barrier is complete.
void announceBarrier(const Block& block, uint32_t number, uint32_t warps = ~uint32_t{0});

/// The 16 barriers of a block. As on the hardware they count whole warps, and a warp arrives when
/// all of its threads that have not exited are there.
class Barriers {
 public:
  static constexpr unsigned kCount = 16;

  /// The barrier that a strand's instruction names. Throws `Fault` if there is no such barrier.
  static unsigned numberFor(const Strand& strand);

  /// Counts the warp at `index` in if it has arrived somewhere, and completes the barriers that
  /// this, or an exit, has made complete.
  void update(std::span<Warp> warps, size_t index);

  bool hasArrivals() const { return pending_ != 0; }

 private:
  struct Barrier {
    /// Warps that have arrived, and how many must; 0 for all.
    unsigned arrivals = 0;
    unsigned expected = 0;
    /// Bit n: warp n has arrived.
    uint32_t warps = 0;
    /// For `bar.red`: threads that gave a predicate, and those whose predicate was true.
    unsigned voters = 0;
    unsigned votes = 0;
  };

  void arrive(Warp& warp, size_t index);
  void complete(std::span<Warp> warps, unsigned number);

  std::array<Barrier, kCount> barriers_;
  /// Bit n: barrier n has arrivals.
  uint32_t pending_ = 0;
  /// Bit n: group n has been counted and waits. A block has at most 1024 groups.
  std::bitset<1024> counted_;
};

}  // namespace ocelot::executive
