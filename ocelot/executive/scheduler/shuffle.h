#pragma once

#include <cstdint>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "ocelot/executive/launch.h"

namespace ocelot::executive {

/// The orders that a seed gives one part of a launch. They are the same on every machine.
class Shuffle {
 public:
  Shuffle() = default;
  Shuffle(const Launch& launch, uint64_t part) {
    const uint64_t seed = launch.seed.value_or(0);
    std::seed_seq sequence{seed, seed >> 32, launch.gridId, part};
    random_.seed(sequence);
  }

  /// Another order of the numbers below `count`, valid until the next call.
  const std::vector<uint32_t>& next(size_t count) {
    order_.resize(count);
    std::iota(order_.begin(), order_.end(), 0);
    for (size_t left = count; left > 1; --left)
      std::swap(order_[left - 1], order_[random_() % left]);
    return order_;
  }

 private:
  std::minstd_rand random_;
  std::vector<uint32_t> order_;
};

}  // namespace ocelot::executive
