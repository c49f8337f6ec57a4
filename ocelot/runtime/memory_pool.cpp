#include "ocelot/runtime/memory_pool.h"

#include <algorithm>

#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/runtime/sharing/shared_memory.h"
#include "ocelot/runtime/stream.h"

namespace ocelot::runtime {

uint64_t MemoryPool::allocate(Stream& stream, uint64_t bytes) {
  require(!sharing || !sharing->imported);
  std::shared_ptr<const executive::Memory> memory = reuse(stream, bytes);
  try {
    memory = memory ? memory : grow(stream, bytes);
  } catch (const StatusError&) {
    // Frees that are still queued may make room.
    stream.context().drain();
    trimTo(0);
    memory = grow(stream, bytes);
  }
  const auto allocation = describe(std::move(memory), device_, 0);
  allocation->bytes = bytes;
  allocation->pool = shared_from_this();
  Allocations::instance().add(allocation);
  const std::lock_guard lock(mutex_);
  usage_.used += bytes;
  usage_.usedHigh = std::max(usage_.usedHigh, usage_.used);
  return allocation->address();
}

std::shared_ptr<const executive::Memory> MemoryPool::reuse(const Stream& stream, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  for (auto entry = freeBlocks_.lower_bound(bytes);
       entry != freeBlocks_.end() && entry->first / 2 <= bytes; ++entry) {
    const Block& block = entry->second;
    if (block.stream == stream.handle() || (reuseOpportunistically && block.isIdle())) {
      return std::move(freeBlocks_.extract(entry).mapped().memory);
    }
  }
  return nullptr;
}

std::shared_ptr<const executive::Memory> MemoryPool::grow(Stream& stream, uint64_t bytes) {
  const auto context = stream.context().nearestOn(device_);
  const std::lock_guard lock(mutex_);
  require(maxBytes_ == 0 || bytes <= maxBytes_ - usage_.reserved, Status::OutOfMemory);
  auto memory = context->device().allocate(MemoryKind::Device, bytes);
  usage_.reserved += bytes;
  usage_.reservedHigh = std::max(usage_.reservedHigh, usage_.reserved);
  return memory;
}

void MemoryPool::takeBack(const Allocation& allocation, Stream* user) {
  Block block{.memory = allocation.memory};
  if (user) {
    block.stream = user->handle();
    block.lastUse = user->queue().mark(false);
  }
  const std::lock_guard lock(mutex_);
  usage_.used -= allocation.bytes;
  // Memory that is given out again would hide a dangling pointer from the checks.
  if (Platform::get().configuration().checking.any()) {
    usage_.reserved -= allocation.memory->bytes();
  } else {
    freeBlocks_.emplace(allocation.memory->bytes(), std::move(block));
  }
}

void MemoryPool::trimTo(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  for (auto entry = freeBlocks_.begin(); entry != freeBlocks_.end() && usage_.reserved > bytes;) {
    if (entry->second.isIdle()) {
      usage_.reserved -= entry->first;
      entry = freeBlocks_.erase(entry);
    } else {
      ++entry;
    }
  }
}

MemoryPool::Usage MemoryPool::usage() const {
  const std::lock_guard lock(mutex_);
  return usage_;
}

void MemoryPool::resetUsedHigh() {
  const std::lock_guard lock(mutex_);
  usage_.usedHigh = usage_.used;
}

void MemoryPool::resetReservedHigh() {
  const std::lock_guard lock(mutex_);
  usage_.reservedHigh = usage_.reserved;
}

Protection MemoryPool::accessOf(int device) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = peerAccess_.find(device); found != peerAccess_.end()) {
    return found->second;
  }
  return device == device_ ? Protection::ReadWrite : Protection::None;
}

void MemoryPool::setAccess(int device, Protection protection) {
  require(device != device_ || protection == Protection::ReadWrite, Status::InvalidDevice);
  const std::lock_guard lock(mutex_);
  peerAccess_[device] = protection;
}

}  // namespace ocelot::runtime
