#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

namespace ocelot::runtime {

/// What a program has said about the pages of a managed allocation. They are all in host memory
/// anyway, so this is only reported back. Thread-safe.
class ManagedAdvice {
 public:
  /// Locations, besides device ordinals.
  static constexpr int kHost = -1;
  static constexpr int kNowhere = -2;

  struct Advice {
    bool readMostly = false;
    int preferredLocation = kNowhere;
    int lastPrefetchLocation = kNowhere;
    /// Bit `location + 1` for each.
    uint64_t accessedBy = 0;
  };

  void update(uint64_t address, uint64_t bytes, const std::function<void(Advice&)>& change);
  /// What holds for every page of the range.
  Advice common(uint64_t address, uint64_t bytes);

 private:
  using Runs = std::map<uint64_t, Advice>;

  /// Makes a run start at the page boundary.
  Runs::iterator splitAt(uint64_t boundary);

  std::mutex mutex_;
  /// By first address. Each lasts until the next.
  Runs runs_ = {{0, {}}};
};

}  // namespace ocelot::runtime
