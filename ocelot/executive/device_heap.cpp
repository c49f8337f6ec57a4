#include "ocelot/executive/device_heap.h"

#include <algorithm>

#include "hydrazine/bits.h"

namespace ocelot::executive {
namespace {

uint64_t footprint(uint64_t bytes) {
  return hydrazine::roundUp(std::max<uint64_t>(bytes, 1), DeviceHeap::kAlignment);
}

}  // namespace

bool DeviceHeap::setCapacity(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  if (arena_ != 0) {
    return false;
  }
  capacity_ = bytes;
  return true;
}

uint64_t DeviceHeap::allocate(uint64_t bytes, uint64_t alignment) {
  const std::lock_guard lock(mutex_);
  if (bytes > capacity_ || alignment > capacity_) {
    return 0;
  }
  if (arena_ == 0) {
    arena_ = source_(capacity_);
    if (arena_ == 0) {
      return 0;
    }
    addGap(arena_, capacity_);
  }
  const uint64_t taken = footprint(bytes);
  alignment = std::max(alignment, kAlignment);
  const auto best = gapsBySize_.lower_bound({taken + alignment - kAlignment, 0});
  if (best == gapsBySize_.end()) {
    return 0;
  }
  const auto [gapBytes, gap] = *best;
  const uint64_t address = hydrazine::roundUp(gap, alignment);
  removeGap(gaps_.find(gap));
  addGap(gap, address - gap);
  addGap(address + taken, gap + gapBytes - address - taken);
  live_.emplace(address, bytes);
  return address;
}

std::optional<uint64_t> DeviceHeap::release(uint64_t address) {
  const std::lock_guard lock(mutex_);
  const auto allocation = live_.extract(address);
  if (allocation.empty()) {
    return std::nullopt;
  }
  uint64_t end = address + footprint(allocation.mapped());
  if (const auto after = gaps_.find(end); after != gaps_.end()) {
    end += after->second;
    removeGap(after);
  }
  if (const auto after = gaps_.lower_bound(address); after != gaps_.begin()) {
    if (const auto before = std::prev(after); before->first + before->second == address) {
      address = before->first;
      removeGap(before);
    }
  }
  addGap(address, end - address);
  return allocation.mapped();
}

void DeviceHeap::reset() {
  const std::lock_guard lock(mutex_);
  capacity_ = kDefaultBytes;
  arena_ = 0;
  live_.clear();
  gaps_.clear();
  gapsBySize_.clear();
}

DeviceHeap::State DeviceHeap::state() const {
  const std::lock_guard lock(mutex_);
  return {arena_, capacity_, {live_.begin(), live_.end()}};
}

void DeviceHeap::restore(const State& state) {
  reset();
  const std::lock_guard lock(mutex_);
  capacity_ = state.capacity;
  arena_ = state.arena;
  if (arena_ == 0) {
    return;
  }
  uint64_t free = arena_;
  const auto addGapUpTo = [&](uint64_t end) { addGap(free, end - std::min(free, end)); };
  for (const auto& [address, bytes] : state.blocks) {
    addGapUpTo(address);
    live_.emplace(address, bytes);
    free = address + footprint(bytes);
  }
  addGapUpTo(arena_ + capacity_);
}

void DeviceHeap::addGap(uint64_t address, uint64_t bytes) {
  if (bytes != 0) {
    gaps_.emplace(address, bytes);
    gapsBySize_.emplace(bytes, address);
  }
}

void DeviceHeap::removeGap(Gaps::iterator gap) {
  gapsBySize_.erase({gap->second, gap->first});
  gaps_.erase(gap);
}

}  // namespace ocelot::executive
