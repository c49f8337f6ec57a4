#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

#include "hydrazine/descriptor.h"
#include "hydrazine/range_allocator.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/device.h"
#include "ocelot/executive/device_services.h"

namespace ocelot::executive {

/// The memory that kernels on the CPU devices can reach: the range of address_map.h, and registered
/// host memory. Thread-safe.
///
/// Like a GPU, it maps whole 2 MiB pages, so a slight overrun goes unnoticed and a wild address
/// faults. The rest of the range is left unmapped rather than reserved: the system places nothing
/// there, and a reservation would not fit under `ulimit -v`.
class AddressSpace {
 public:
  static constexpr uint64_t kPageBytes = Adapter::kGranularity;

  static AddressSpace& instance();

  /// The memory is committed when it is touched. Throws `Status::OutOfMemory`.
  uint64_t allocate(uint64_t bytes, uint64_t alignment = 1);
  uint64_t allocateConstant(uint64_t bytes, uint64_t alignment);
  void release(uint64_t address);
  /// Gives back its pages, and releases it only after many others, so that a dangling pointer does
  /// not lead into a new allocation.
  void quarantine(uint64_t address);

  /// As in `Memory`.
  static void discard(uint64_t address, uint64_t bytes);
  FilePosition share(uint64_t address, uint64_t bytes);
  /// An allocation whose contents are those of a file.
  uint64_t allocateInFile(FilePosition start, uint64_t bytes);

  /// Whole pages that cannot be accessed until a file is mapped there and `protect` allows it.
  uint64_t reserve(uint64_t bytes, uint64_t alignment, uint64_t preferred);
  void releaseReservation(uint64_t address);
  void mapFile(uint64_t address, uint64_t bytes, int file);
  void unmapFile(uint64_t address, uint64_t bytes);
  void protect(uint64_t address, uint64_t bytes, Protection protection);

  /// For a replay, which maps pages itself where another process had them: keeps later allocations
  /// out of the lower parts of both zones.
  void setAside();
  static bool canSetAside(uint64_t address, uint64_t bytes);
  /// Records what kernels may do with such pages.
  void admit(uint64_t address, uint64_t bytes, Protection protection);

  void registerHostRange(const AccessibleRange& range);
  void unregisterHostRange(uint64_t begin);

  /// As in `DeviceServices`.
  AccessibleRange accessibleRange(uint64_t address) const;
  bool hasHostRanges() const;
  std::string explain(uint64_t address) const;

 private:
  /// Free pages, and the free parts of the chunks that small allocations share.
  struct Zone {
    hydrazine::RangeAllocator pages;
    hydrazine::RangeAllocator pieces;
  };

  /// Mapped pages, and the unmapped ones that follow them.
  struct Chunk {
    uint64_t bytes = 0;
    uint64_t gapBytes = 0;
    /// Whether small allocations share it.
    bool shared = false;
  };
  using Chunks = std::map<uint64_t, Chunk>;

  /// The part of a chunk that other processes may map. The file is laid out like the chunk.
  struct Export {
    hydrazine::Descriptor file;
    /// Which host pages have been moved into it.
    std::vector<bool> moved;
  };

  /// Neighbouring pages with one protection, by their numbers in the range.
  struct alignas(uint64_t) Run {
    uint32_t first;
    uint32_t count : 24;
    Protection protection : 8;
  };

  AddressSpace();

  Zone& zoneOf(uint64_t address);
  uint64_t allocateIn(Zone& zone, uint64_t bytes, uint64_t alignment);
  uint64_t allocateSmall(Zone& zone, uint64_t bytes, uint64_t alignment);
  uint64_t allocateLarge(Zone& zone, uint64_t bytes, uint64_t alignment);
  uint64_t addChunk(Zone& zone, uint64_t bytes, bool shared);
  void mapChunk(uint64_t address, const Chunk& chunk, Protection protection);
  void removeChunk(Chunks::iterator chunk);
  Run runAt(uint64_t address) const;
  void recordRun(uint64_t begin, uint64_t end, Protection protection);
  Protection protectionAt(uint64_t address) const { return runAt(address).protection; }
  void recordProtection(uint64_t address, uint64_t bytes, Protection protection);
  void openSlack(uint64_t boundary) const;

  mutable std::mutex mutex_;
  Zone constant_;
  Zone global_;
  Chunks chunks_;
  /// By the address of the chunk.
  std::map<uint64_t, Export> exports_;
  /// Sizes by address.
  std::map<uint64_t, uint64_t> allocations_;
  /// Oldest first, and the sum of their sizes.
  std::deque<uint64_t> quarantined_;
  uint64_t quarantinedBytes_ = 0;
  unsigned largeAllocations_ = 0;
  /// For each page, a run that holds it; zeros if it cannot be accessed. Static, so that only
  /// what is touched takes memory.
  // NOLINTNEXTLINE(readability-identifier-naming): it is private.
  static inline std::array<std::atomic<Run>, kDeviceBytes / kPageBytes> pages_;

  mutable std::shared_mutex hostMutex_;
  std::map<uint64_t, AccessibleRange> hostRanges_;
};

}  // namespace ocelot::executive
