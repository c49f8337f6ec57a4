#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

namespace ocelot::executive {

/// The memory behind `malloc` and `free` in kernels. Its records are kept outside the arena, where
/// no kernel can damage them. Thread-safe.
class DeviceHeap {
 public:
  static constexpr uint64_t kDefaultBytes = uint64_t{8} << 20;
  static constexpr uint64_t kAlignment = 16;

  /// Gives the address of that much device memory, which the device goes on owning, or 0.
  using ArenaSource = std::function<uint64_t(uint64_t bytes)>;

  /// The arena is taken at the first `allocate`.
  explicit DeviceHeap(ArenaSource source) : source_(std::move(source)) {}

  /// `cudaLimitMallocHeapSize`. It fails once the arena has been taken.
  bool setCapacity(uint64_t bytes);

  /// Returns 0 if there is no room. `alignment` is a power of two.
  uint64_t allocate(uint64_t bytes, uint64_t alignment = kAlignment);
  /// Returns the size that was asked for, or nothing if no live allocation starts at `address`.
  std::optional<uint64_t> release(uint64_t address);

  /// Back to the state at construction, for when the device has dropped all its memory.
  void reset();

  struct State {
    /// 0 if it has not been taken.
    uint64_t arena = 0;
    uint64_t capacity = kDefaultBytes;
    /// The sizes of the live blocks, by address.
    std::map<uint64_t, uint64_t> blocks;
  };
  State state() const;
  /// Goes on where another heap was. The blocks lie apart in the arena, which is the caller's.
  void restore(const State& state);

 private:
  using Gaps = std::map<uint64_t, uint64_t>;

  void addGap(uint64_t address, uint64_t bytes);
  void removeGap(Gaps::iterator gap);

  ArenaSource source_;
  mutable std::mutex mutex_;
  uint64_t capacity_ = kDefaultBytes;
  uint64_t arena_ = 0;
  /// Sizes by address.
  std::unordered_map<uint64_t, uint64_t> live_;
  Gaps gaps_;
  /// The same gaps, as size and address.
  std::set<std::pair<uint64_t, uint64_t>> gapsBySize_;
};

}  // namespace ocelot::executive
