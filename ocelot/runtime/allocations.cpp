#include "ocelot/runtime/allocations.h"

#include <algorithm>

#include "ocelot/executive/observation.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/graph/capture.h"
#include "ocelot/runtime/graph/graph_memory.h"
#include "ocelot/runtime/managed_advice.h"
#include "ocelot/runtime/memory_pool.h"

namespace ocelot::runtime {
namespace {

bool canFree(const Allocation* allocation, uint64_t address,
             std::initializer_list<MemoryKind> kinds) {
  return allocation && allocation->address() == address && !allocation->isVariable &&
         std::ranges::count(kinds, allocation->kind()) != 0;
}

/// Errors are left for whoever next waits in those contexts.
void drainUsers(const Allocation& allocation) {
  const auto owner = tryFind<Context>(allocation.context);
  if (owner && allocation.isOnDevice() && !owner->hasBeenPeer()) {
    owner->drain();
    return;
  }
  Context::drainAll();
}

}  // namespace

std::shared_ptr<Allocation> describe(std::shared_ptr<const executive::Memory> memory, int device,
                                     Handle context) {
  auto allocation = std::make_shared<Allocation>();
  allocation->bytes = memory->bytes();
  allocation->device = device;
  allocation->context = context;
  if (memory->kind() == MemoryKind::Managed) {
    allocation->advice = std::make_shared<ManagedAdvice>();
  }
  allocation->memory = std::move(memory);
  return allocation;
}

Allocations& Allocations::instance() {
  static Allocations allocations;
  return allocations;
}

bool Allocations::add(std::shared_ptr<Allocation> allocation) {
  const uint64_t address = allocation->address();
  const std::lock_guard lock(mutex_);
  const auto after = byAddress_.lower_bound(address + allocation->bytes);
  if (after != byAddress_.begin() &&
      std::prev(after)->first + std::prev(after)->second->bytes > address) {
    return false;
  }
  byAddress_.emplace_hint(after, address, std::move(allocation));
  return true;
}

std::shared_ptr<Allocation> Allocations::find(uint64_t address) const {
  const std::shared_lock lock(mutex_);
  const auto after = byAddress_.upper_bound(address);
  if (after == byAddress_.begin()) {
    return nullptr;
  }
  const auto& [start, allocation] = *std::prev(after);
  return address - start < allocation->bytes ? allocation : nullptr;
}

std::vector<std::shared_ptr<Allocation>> Allocations::all() const {
  std::vector<std::shared_ptr<Allocation>> list;
  const std::shared_lock lock(mutex_);
  for (const auto& [address, allocation] : byAddress_) {
    list.push_back(allocation);
  }
  return list;
}

std::shared_ptr<Allocation> Allocations::remove(uint64_t address,
                                                std::initializer_list<MemoryKind> kinds) {
  const std::lock_guard lock(mutex_);
  const auto found = byAddress_.find(address);
  require(found != byAddress_.end() && canFree(found->second.get(), address, kinds));
  return std::move(byAddress_.extract(found).mapped());
}

void Allocations::erase(uint64_t address) {
  const std::lock_guard lock(mutex_);
  byAddress_.erase(address);
}

void Allocations::removeAllOf(Handle context) {
  const std::lock_guard lock(mutex_);
  std::erase_if(byAddress_, [&](const auto& entry) {
    const Allocation& allocation = *entry.second;
    if (allocation.context == context && !allocation.isVariable) {
      executive::notifyAll(&trace::Observer::abandoned, eventFor(*allocation.memory));
    }
    return allocation.context == context;
  });
}

uint64_t allocate(Context& context, MemoryKind kind, uint64_t bytes, unsigned flags) {
  checkUnsafeCall();
  if (bytes == 0) {
    return 0;
  }
  return allocateWith(context, [&] { return context.device().allocate(kind, bytes); }, flags);
}

uint64_t allocateWith(Context& context,
                      const std::function<std::shared_ptr<const executive::Memory>()>& make,
                      unsigned flags) {
  const VisibleDevice& device = context.visibleDevice();
  std::shared_ptr<const executive::Memory> memory;
  try {
    memory = make();
  } catch (const StatusError& error) {
    if (error.status() != Status::OutOfMemory) throw;
    // What the pools only keep in reserve is not in use.
    device.defaultPool()->trimTo(0);
    device.currentPool()->trimTo(0);
    memory = make();
  }
  const auto allocation = describe(std::move(memory), device.ordinal(), context.handle());
  allocation->flags = flags;
  Allocations::instance().add(allocation);
  return allocation->address();
}

void release(Context& context, uint64_t address, std::initializer_list<MemoryKind> kinds) {
  checkUnsafeCall();
  const auto allocation = Allocations::instance().find(address);
  require(canFree(allocation.get(), address, kinds));
  drainUsers(*allocation);
  if (const auto ofGraph = GraphAllocation::at(address)) {
    ofGraph->free(nullptr);
  } else {
    Allocations::instance().remove(address, kinds);
  }
  if (allocation->pool) {
    allocation->pool->takeBack(*allocation, nullptr);
  }
  context.collect();
}

void registerHostMemory(Context& context, uint64_t address, uint64_t bytes, unsigned flags,
                        bool writable) {
  require(address != 0 && bytes != 0 && address + bytes > address);
  static std::mutex registering;
  const std::lock_guard lock(registering);
  // Checked first, since the device is not to hear of one range twice.
  const auto existing = Allocations::instance().find(address);
  require(!existing || existing->kind() == MemoryKind::Registered);
  require(!existing, Status::HostMemoryAlreadyRegistered);
  const auto allocation = describe(context.device().registerHostMemory(address, bytes, writable),
                                   context.visibleDevice().ordinal(), context.handle());
  allocation->flags = flags;
  require(Allocations::instance().add(allocation), Status::HostMemoryAlreadyRegistered);
}

}  // namespace ocelot::runtime
