#include "ocelot/runtime/virtual_memory.h"

#include <algorithm>
#include <bit>

#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/runtime/sharing/shared_file.h"
#include "ocelot/runtime/thread_state.h"

namespace ocelot::runtime {
namespace {

bool isWholePages(uint64_t value) { return value % executive::Adapter::kGranularity == 0; }

}  // namespace

VirtualMemory& VirtualMemory::instance() {
  static VirtualMemory memory;
  return memory;
}

uint64_t VirtualMemory::reserve(uint64_t bytes, uint64_t alignment, uint64_t preferred) {
  require(bytes != 0 && isWholePages(bytes) && (alignment == 0 || std::has_single_bit(alignment)));
  const auto range =
      Platform::get().device(currentDevice()).adapter().reserve(bytes, alignment, preferred);
  const std::lock_guard lock(mutex_);
  reservations_.emplace(range->address(), range);
  return range->address();
}

void VirtualMemory::unreserve(uint64_t address, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto found = reservations_.find(address);
  require(found != reservations_.end() && found->second->bytes() == bytes &&
          !overlapsMapping(address, bytes));
  reservations_.erase(found);
}

Handle VirtualMemory::create(int device, uint64_t bytes, bool shareable) {
  require(bytes != 0 && isWholePages(bytes));
  const auto physical = std::make_shared<PhysicalAllocation>();
  physical->memory = Platform::get().device(device).adapter().createPhysicalMemory(bytes);
  physical->bytes = bytes;
  physical->device = device;
  physical->isShareable = shareable;
  return publish(physical);
}

Handle VirtualMemory::import(int device, int descriptor) {
  const auto physical = std::make_shared<PhysicalAllocation>();
  executive::Adapter& adapter = Platform::get().device(device).adapter();
  // A GPU's descriptor does not tell its size, which then stays 0.
  if (adapter.isHost()) {
    physical->bytes = fileBytes(descriptor);
    require(isWholePages(physical->bytes));
    const SharedPage trial(descriptor, physical->bytes);
  }
  physical->memory = adapter.importPhysicalMemory(descriptor);
  physical->device = device;
  physical->isShareable = true;
  return publish(physical);
}

Handle VirtualMemory::retain(uint64_t address) {
  const std::lock_guard lock(mutex_);
  const auto& physical = mappingAt(address).physical;
  return physical->references++ == 0 ? publish(physical) : physical->handle();
}

void VirtualMemory::release(PhysicalAllocation& physical) {
  const std::lock_guard lock(mutex_);
  if (--physical.references == 0) {
    withdraw(physical);
  }
}

void VirtualMemory::map(uint64_t address, uint64_t bytes,
                        std::shared_ptr<PhysicalAllocation> physical) {
  require(bytes != 0 && isWholePages(address) && isWholePages(bytes));
  require(bytes == physical->bytes || physical->bytes == 0, Status::NotSupported);
  const std::lock_guard lock(mutex_);
  const auto after = reservations_.upper_bound(address);
  require(after != reservations_.begin());
  const auto& [start, reservation] = *std::prev(after);
  require(address - start + bytes <= reservation->bytes() && !overlapsMapping(address, bytes));
  if ((reservation->remoteDevice() == nullptr) !=
      Platform::get().device(physical->device).adapter().isHost()) {
    fail(
        Status::InvalidValue,
        "addresses that were reserved on a GPU cannot hold a CPU device's memory, nor the reverse");
  }
  auto mapping = physical->memory->map(reservation, address, bytes);
  const auto allocation = describe(mapping, physical->device, 0);
  allocation->protection = Protection::None;
  Allocations::instance().add(allocation);
  mappings_.emplace(address, Mapped{std::move(mapping), std::move(physical)});
}

void VirtualMemory::unmap(uint64_t address, uint64_t bytes) {
  Context::drainAll();
  const std::lock_guard lock(mutex_);
  const auto [first, last] = wholeMappings(address, bytes);
  std::for_each(first, last, [](const auto& entry) { Allocations::instance().erase(entry.first); });
  mappings_.erase(first, last);
}

void VirtualMemory::setAccess(uint64_t address, uint64_t bytes, int device, Protection protection) {
  const std::lock_guard lock(mutex_);
  const auto [first, last] = wholeMappings(address, bytes);
  for (auto entry = first; entry != last; ++entry) {
    Mapped& mapped = entry->second;
    mapped.access[device] = protection;
    // The devices share one address space, so each gets the most that any has.
    Protection most = Protection::None;
    for (const auto& [user, granted] : mapped.access) {
      most = std::max(most, granted);
    }
    mapped.mapping->protect(most);
    Allocations::instance().find(entry->first)->protection = most;
  }
}

Protection VirtualMemory::accessOf(uint64_t address, int device) {
  const std::lock_guard lock(mutex_);
  return mappingAt(address).access[device];
}

VirtualMemory::Mapped& VirtualMemory::mappingAt(uint64_t address) {
  require(overlapsMapping(address, 1));
  return std::prev(mappings_.upper_bound(address))->second;
}

std::pair<VirtualMemory::Mappings::iterator, VirtualMemory::Mappings::iterator>
VirtualMemory::wholeMappings(uint64_t address, uint64_t bytes) {
  const auto first = mappings_.find(address);
  auto last = first;
  uint64_t covered = 0;
  for (; covered < bytes && last != mappings_.end() && last->first == address + covered; ++last) {
    covered += last->second.mapping->bytes();
  }
  require(bytes != 0 && covered == bytes);
  return {first, last};
}

bool VirtualMemory::overlapsMapping(uint64_t address, uint64_t bytes) const {
  const auto after = mappings_.lower_bound(address + bytes);
  return after != mappings_.begin() &&
         std::prev(after)->first + std::prev(after)->second.mapping->bytes() > address;
}

}  // namespace ocelot::runtime
