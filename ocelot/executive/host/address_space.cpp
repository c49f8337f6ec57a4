#include "ocelot/executive/host/address_space.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "hydrazine/bits.h"

namespace ocelot::executive {
namespace {

using hydrazine::roundUp;

constexpr uint64_t kMebibyte = uint64_t{1} << 20;
constexpr uint64_t kHostPageBytes = 4096;

/// The alignment of every allocation, and the least distance between two.
constexpr uint64_t kGranuleBytes = 512;
/// Mapped but unused at each end of a chunk.
constexpr uint64_t kMarginBytes = kMebibyte / 2;
static_assert(kMarginBytes >= kAllocationSlack);

constexpr uint64_t kSmallBytes = kMebibyte;
constexpr uint64_t kSharedChunkBytes = 4 * kMebibyte;
constexpr uint64_t kSharedChunkRoom = kSharedChunkBytes - 2 * kMarginBytes;
/// Below this, huge pages would commit much that is never touched.
constexpr uint64_t kHugePageThreshold = 4 * kMebibyte;

constexpr uint64_t kChunkGapBytes = 28 * kMebibyte;
/// Later chunks abut, so that the system joins them and `vm.max_map_count` is never reached.
constexpr size_t kChunksWithGaps = 8192;

/// Large arrays start at different offsets in their pages, or else a kernel that walks several in
/// step would find them all in the same cache sets.
constexpr uint64_t kStaggerBytes = kHostPageBytes + kGranuleBytes;
constexpr unsigned kStaggerSteps = 16;

constexpr size_t kMostQuarantined = 4096;
constexpr uint64_t kMostQuarantinedBytes = uint64_t{16} << 30;

/// Compiled code reaches only the start of the constant window, so little of that is set aside.
constexpr AccessibleRange kLowerParts[] = {
    {kConstantWindow + AddressSpace::kPageBytes, kWindowBytes / 16},
    {kDeviceBase + kDeviceGuardBytes, kDeviceBytes / 4 * 3}};

constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

void* pointerTo(uint64_t address) { return reinterpret_cast<void*>(address); }

uint64_t pieceBytes(uint64_t bytes) { return roundUp(bytes, kGranuleBytes) + kGranuleBytes; }

int systemProtection(Protection protection) {
  if (protection == Protection::None) {
    return PROT_NONE;
  }
  return protection == Protection::Read ? PROT_READ : PROT_READ | PROT_WRITE;
}

bool mapShared(uint64_t address, uint64_t bytes, FilePosition start) {
  return mmap(pointerTo(address), bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
              start.descriptor, static_cast<off_t>(start.offset)) != MAP_FAILED;
}

/// Replaces whole pages by those of a file of zeros. What was never written stays uncommitted.
void moveIntoFile(uint64_t address, uint64_t bytes, FilePosition start) {
  static constexpr std::array<std::byte, kHostPageBytes> kZeros = {};
  for (uint64_t offset = 0; offset < bytes; offset += kHostPageBytes) {
    const void* page = pointerTo(address + offset);
    require(std::memcmp(page, kZeros.data(), kHostPageBytes) == 0 ||
                pwrite(start.descriptor, page, kHostPageBytes,
                       static_cast<off_t>(start.offset + offset)) == kHostPageBytes,
            Status::OutOfMemory);
  }
  require(mapShared(address, bytes, start), Status::OutOfMemory);
}

uint64_t pageOf(uint64_t address) { return (address - kDeviceBase) / AddressSpace::kPageBytes; }

}  // namespace

AddressSpace& AddressSpace::instance() {
  static auto* space = new AddressSpace;
  return *space;
}

AddressSpace::AddressSpace() {
  constant_.pages.give(kConstantWindow + kPageBytes, kWindowBytes - 2 * kPageBytes);
  global_.pages.give(kDeviceBase + kDeviceGuardBytes, kDeviceBytes - 2 * kDeviceGuardBytes);
}

uint64_t AddressSpace::allocate(uint64_t bytes, uint64_t alignment) {
  return allocateIn(global_, bytes, alignment);
}

uint64_t AddressSpace::allocateConstant(uint64_t bytes, uint64_t alignment) {
  return allocateIn(constant_, bytes, alignment);
}

AddressSpace::Zone& AddressSpace::zoneOf(uint64_t address) {
  return address - kConstantWindow < kWindowBytes ? constant_ : global_;
}

uint64_t AddressSpace::allocateIn(Zone& zone, uint64_t bytes, uint64_t alignment) {
  require(bytes < kDeviceBytes, Status::OutOfMemory);
  alignment = std::max(alignment, kGranuleBytes);
  const std::lock_guard lock(mutex_);
  const uint64_t address = std::max(bytes, alignment) <= kSmallBytes
                               ? allocateSmall(zone, bytes, alignment)
                               : allocateLarge(zone, bytes, alignment);
  allocations_.emplace(address, bytes);
  return address;
}

uint64_t AddressSpace::allocateSmall(Zone& zone, uint64_t bytes, uint64_t alignment) {
  if (const auto address = zone.pieces.take(pieceBytes(bytes), alignment)) {
    return *address;
  }
  zone.pieces.give(addChunk(zone, kSharedChunkBytes, true) + kMarginBytes, kSharedChunkRoom);
  return zone.pieces.take(pieceBytes(bytes), alignment).value();
}

uint64_t AddressSpace::allocateLarge(Zone& zone, uint64_t bytes, uint64_t alignment) {
  const uint64_t offset = kMarginBytes + largeAllocations_++ % kStaggerSteps * kStaggerBytes;
  const uint64_t chunkBytes = roundUp(offset + alignment + bytes + kMarginBytes, kPageBytes);
  const uint64_t chunk = addChunk(zone, chunkBytes, false);
  if (bytes >= kHugePageThreshold) {
    madvise(pointerTo(chunk), chunkBytes, MADV_HUGEPAGE);
  }
  return roundUp(chunk + offset, alignment);
}

void AddressSpace::release(uint64_t address) {
  const std::lock_guard lock(mutex_);
  const uint64_t bytes = allocations_.extract(address).mapped();
  const auto chunk = std::prev(chunks_.upper_bound(address));
  if (chunk->second.shared) {
    Zone& zone = zoneOf(address);
    zone.pieces.give(address, pieceBytes(bytes));
    if (!zone.pieces.takeAt(chunk->first + kMarginBytes, kSharedChunkRoom)) {
      return;
    }
  }
  removeChunk(chunk);
}

void AddressSpace::quarantine(uint64_t address) {
  std::unique_lock lock(mutex_);
  discard(address, allocations_.at(address));
  quarantined_.push_back(address);
  quarantinedBytes_ += allocations_.at(address);
  while (quarantined_.size() > kMostQuarantined || quarantinedBytes_ > kMostQuarantinedBytes) {
    const uint64_t oldest = quarantined_.front();
    quarantined_.pop_front();
    quarantinedBytes_ -= allocations_.at(oldest);
    lock.unlock();
    release(oldest);
    lock.lock();
  }
}

uint64_t AddressSpace::addChunk(Zone& zone, uint64_t bytes, bool shared) {
  const Chunk chunk{bytes, chunks_.size() < kChunksWithGaps ? kChunkGapBytes : 0, shared};
  const auto address = zone.pages.take(chunk.bytes + chunk.gapBytes, kPageBytes);
  require(address.has_value(), Status::OutOfMemory);
  mapChunk(*address, chunk, Protection::ReadWrite);
  return *address;
}

void AddressSpace::mapChunk(uint64_t address, const Chunk& chunk, Protection protection) {
  void* mapped = mmap(pointerTo(address), chunk.bytes, systemProtection(protection),
                      kAnonymous | MAP_FIXED_NOREPLACE, -1, 0);
  if (mapped != pointerTo(address)) {
    // Before Linux 4.17 an occupied address is not refused, but replaced by another.
    const int error = mapped == MAP_FAILED ? errno : EEXIST;
    if (mapped != MAP_FAILED) {
      munmap(mapped, chunk.bytes);
    }
    zoneOf(address).pages.give(address, chunk.bytes + chunk.gapBytes);
    fail(Status::OutOfMemory, fmt::format("cannot map {} bytes of device memory at {:#x}: {}",
                                          chunk.bytes, address, std::strerror(error)));
  }
  chunks_.emplace(address, chunk);
  recordProtection(address, chunk.bytes, protection);
}

void AddressSpace::removeChunk(Chunks::iterator chunk) {
  const auto [address, extent] = *chunk;
  recordProtection(address, extent.bytes, Protection::None);
  munmap(pointerTo(address), extent.bytes);
  zoneOf(address).pages.give(address, extent.bytes + extent.gapBytes);
  exports_.erase(address);
  chunks_.erase(chunk);
}

void AddressSpace::discard(uint64_t address, uint64_t bytes) {
  const uint64_t begin = roundUp(address, kHostPageBytes);
  const uint64_t end = (address + bytes) / kHostPageBytes * kHostPageBytes;
  if (begin < end) {
    madvise(pointerTo(begin), end - begin, MADV_DONTNEED);
  }
}

FilePosition AddressSpace::share(uint64_t address, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto& [start, chunk] = *std::prev(chunks_.upper_bound(address));
  if (!exports_.contains(start)) {
    exports_[start] = {hydrazine::createMemoryFile("ocelot-device-memory", chunk.bytes),
                       std::vector<bool>(chunk.bytes / kHostPageBytes)};
  }
  auto& [file, moved] = exports_[start];
  const uint64_t offset = address - start;
  const uint64_t end = roundUp(offset + bytes, kHostPageBytes) / kHostPageBytes;
  for (uint64_t page = offset / kHostPageBytes; page < end; ++page) {
    const uint64_t first = page;
    while (page < end && !moved[page]) {
      ++page;
    }
    if (page != first) {
      moveIntoFile(start + first * kHostPageBytes, (page - first) * kHostPageBytes,
                   {file.get(), first * kHostPageBytes});
      std::fill_n(moved.begin() + static_cast<ptrdiff_t>(first), page - first, true);
    }
  }
  return {file.get(), offset};
}

uint64_t AddressSpace::allocateInFile(FilePosition start, uint64_t bytes) {
  require(bytes < kDeviceBytes, Status::OutOfMemory);
  const uint64_t lead = start.offset % kHostPageBytes;
  const std::lock_guard lock(mutex_);
  const uint64_t chunk =
      addChunk(global_, roundUp(2 * kMarginBytes + lead + bytes, kPageBytes), false);
  if (!mapShared(chunk + kMarginBytes, lead + bytes, {start.descriptor, start.offset - lead})) {
    removeChunk(chunks_.find(chunk));
    fail(Status::InvalidValue, "cannot map a file as device memory");
  }
  return allocations_.emplace(chunk + kMarginBytes + lead, bytes).first->first;
}

uint64_t AddressSpace::reserve(uint64_t bytes, uint64_t alignment, uint64_t preferred) {
  require(bytes < kDeviceBytes && alignment < kDeviceBytes, Status::OutOfMemory);
  // A page on each side holds the slack of the outermost mappings.
  const Chunk chunk{.bytes = bytes + 2 * kPageBytes};
  alignment = std::max(alignment, kPageBytes);
  const std::lock_guard lock(mutex_);
  uint64_t address = preferred;
  if (address % alignment != 0 || !global_.pages.takeAt(address - kPageBytes, chunk.bytes)) {
    const uint64_t lead = alignment - kPageBytes;
    const auto start = global_.pages.take(lead + chunk.bytes, alignment);
    require(start.has_value(), Status::OutOfMemory);
    global_.pages.give(*start, lead);
    address = *start + alignment;
  }
  mapChunk(address - kPageBytes, chunk, Protection::None);
  return address;
}

void AddressSpace::releaseReservation(uint64_t address) {
  const std::lock_guard lock(mutex_);
  removeChunk(chunks_.find(address - kPageBytes));
}

void AddressSpace::mapFile(uint64_t address, uint64_t bytes, int file) {
  require(mmap(pointerTo(address), bytes, PROT_NONE, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED,
          Status::OutOfMemory);
  protect(address, bytes, Protection::None);
}

void AddressSpace::unmapFile(uint64_t address, uint64_t bytes) {
  protect(address, bytes, Protection::None);
  mmap(pointerTo(address), bytes, PROT_NONE, kAnonymous | MAP_FIXED, -1, 0);
  protect(address, bytes, Protection::None);
}

void AddressSpace::protect(uint64_t address, uint64_t bytes, Protection protection) {
  const std::lock_guard lock(mutex_);
  // This fails at a limit on memory or on mappings. Withdrawing access cannot be refused, and the
  // record alone does that for kernels.
  const bool applied = mprotect(pointerTo(address), bytes, systemProtection(protection)) == 0;
  require(applied || protection == Protection::None, Status::OutOfMemory);
  recordProtection(address, bytes, protection);
  openSlack(address);
  openSlack(address + bytes);
}

void AddressSpace::openSlack(uint64_t boundary) const {
  const bool openBefore = protectionAt(boundary - 1) != Protection::None;
  const bool openAfter = protectionAt(boundary) != Protection::None;
  if (openBefore != openAfter) {
    mprotect(pointerTo(openBefore ? boundary : boundary - kAllocationSlack), kAllocationSlack,
             PROT_READ);
  }
}

AddressSpace::Run AddressSpace::runAt(uint64_t address) const {
  return pages_[pageOf(address)].load(std::memory_order_acquire);
}

void AddressSpace::recordRun(uint64_t begin, uint64_t end, Protection protection) {
  const Run run =
      protection == Protection::None
          ? Run{}
          : Run{static_cast<uint32_t>(begin), static_cast<uint32_t>(end - begin), protection};
  for (uint64_t page = begin; page < end; ++page)
    pages_[page].store(run, std::memory_order_release);
}

void AddressSpace::recordProtection(uint64_t address, uint64_t bytes, Protection protection) {
  const uint64_t begin = pageOf(address);
  const uint64_t end = pageOf(address + bytes - 1) + 1;
  // What is left of the runs that the pages were in must no longer claim them.
  const Run before = runAt(address);
  const Run after = runAt(address + bytes - 1);
  if (before.count != 0) recordRun(before.first, begin, before.protection);
  if (after.count != 0) recordRun(end, after.first + after.count, after.protection);
  recordRun(begin, end, protection);
}

void AddressSpace::setAside() {
  const std::lock_guard lock(mutex_);
  for (const AccessibleRange& part : kLowerParts) {
    // The extra page holds the slack of the last.
    zoneOf(part.begin).pages.takeAt(part.begin, part.bytes + kPageBytes);
  }
}

bool AddressSpace::canSetAside(uint64_t address, uint64_t bytes) {
  return std::ranges::any_of(
      kLowerParts, [&](const AccessibleRange& part) { return part.contains(address, bytes); });
}

void AddressSpace::admit(uint64_t address, uint64_t bytes, Protection protection) {
  const std::lock_guard lock(mutex_);
  recordProtection(address, bytes, protection);
}

void AddressSpace::registerHostRange(const AccessibleRange& range) {
  const std::lock_guard lock(hostMutex_);
  hostRanges_.emplace(range.begin, range);
}

void AddressSpace::unregisterHostRange(uint64_t begin) {
  const std::lock_guard lock(hostMutex_);
  hostRanges_.erase(begin);
}

AccessibleRange AddressSpace::accessibleRange(uint64_t address) const {
  if (address - kDeviceBase < kDeviceBytes) {
    const Run run = runAt(address);
    return {kDeviceBase + run.first * kPageBytes, run.count * kPageBytes,
            run.protection == Protection::ReadWrite};
  }
  const std::shared_lock lock(hostMutex_);
  const auto after = hostRanges_.upper_bound(address);
  if (after == hostRanges_.begin() || !std::prev(after)->second.contains(address)) {
    return {};
  }
  return std::prev(after)->second;
}

bool AddressSpace::hasHostRanges() const {
  const std::shared_lock lock(hostMutex_);
  return !hostRanges_.empty();
}

std::string AddressSpace::explain(uint64_t address) const {
  if (address < kHostPageBytes * 16) {
    return "is null, or close to it";
  }
  if (address - kDeviceBase >= kDeviceBytes) {
    const bool mapped =
        msync(pointerTo(address / kHostPageBytes * kHostPageBytes), 1, MS_ASYNC) == 0;
    return mapped ? "is host memory that is neither pinned, registered nor managed"
                  : "is not in any allocation";
  }
  if (protectionAt(address) == Protection::Read) {
    return "is mapped read-only";
  }
  const std::lock_guard lock(mutex_);
  if (const auto after = allocations_.upper_bound(address); after != allocations_.begin()) {
    const auto [start, bytes] = *std::prev(after);
    if (address - start < bytes) {
      return fmt::format("is at offset {} of an allocation of {} bytes", address - start, bytes);
    }
    if (address - start - bytes < kChunkGapBytes) {
      return fmt::format("is {} bytes past the end of an allocation of {} bytes",
                         address - start - bytes, bytes);
    }
  }
  return "is in device memory that was freed or never allocated";
}

}  // namespace ocelot::executive
