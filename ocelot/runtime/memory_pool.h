#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "ocelot/executive/device.h"
#include "ocelot/runtime/object.h"

namespace ocelot::runtime {

class Stream;
struct Allocation;
struct SharedPool;

using executive::Protection;

/// Stream-ordered allocation. Freed blocks are kept, and are used again by the stream that freed
/// them at once, and by others when that stream has caught up. Thread-safe.
class MemoryPool final : public Object, public std::enable_shared_from_this<MemoryPool> {
 public:
  struct Usage {
    uint64_t used = 0;
    uint64_t usedHigh = 0;
    uint64_t reserved = 0;
    uint64_t reservedHigh = 0;
  };

  /// A `maxBytes` of 0 sets no limit.
  MemoryPool(int device, uint64_t maxBytes) : device_(device), maxBytes_(maxBytes) {}

  int device() const { return device_; }

  /// Returns the address.
  uint64_t allocate(Stream& stream, uint64_t bytes);
  /// `user` is the stream whose work so far may still use it, if any.
  void takeBack(const Allocation& allocation, Stream* user);
  /// Gives back idle blocks while it holds more than `bytes`.
  void trimTo(uint64_t bytes);

  Usage usage() const;
  void resetUsedHigh();
  void resetReservedHigh();

  Protection accessOf(int device) const;
  void setAccess(int device, Protection protection);

  /// Null unless other processes may use it. Set before the program has its handle.
  std::shared_ptr<const SharedPool> sharing;
  /// What it may keep when the host synchronises.
  std::atomic<uint64_t> releaseThreshold = 0;
  /// Whether a stream may take a block that another has finished with.
  std::atomic<bool> reuseOpportunistically = true;
  /// These allow kinds of reuse that are never made, and are only reported back.
  std::atomic<bool> reuseFollowingEvents = true;
  std::atomic<bool> reuseWithNewDependencies = true;

 private:
  struct Block {
    std::shared_ptr<const executive::Memory> memory;
    Handle stream = 0;
    std::shared_ptr<const executive::Marker> lastUse;

    bool isIdle() const { return !lastUse || lastUse->reached(); }
  };

  std::shared_ptr<const executive::Memory> reuse(const Stream& stream, uint64_t bytes);
  std::shared_ptr<const executive::Memory> grow(Stream& stream, uint64_t bytes);

  int device_;
  uint64_t maxBytes_;
  mutable std::mutex mutex_;
  /// By size.
  std::multimap<uint64_t, Block> freeBlocks_;
  Usage usage_;
  std::map<int, Protection> peerAccess_;
};

}  // namespace ocelot::runtime
