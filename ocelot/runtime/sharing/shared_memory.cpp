#include "ocelot/runtime/sharing/shared_memory.h"

#include <algorithm>
#include <mutex>
#include <vector>

#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/graph/graph_memory.h"
#include "ocelot/runtime/memory_pool.h"

namespace ocelot::runtime {
namespace {

/// The size of a pool's file, by which it is recognised.
constexpr uint64_t kPoolFileBytes = 1;

/// Memory of another process that a context has open.
struct Opened {
  MemoryName name;
  std::weak_ptr<Allocation> allocation;
  unsigned count = 0;
};

std::mutex openedMutex;
std::vector<Opened> opened;

std::shared_ptr<Allocation> mapFile(Context& context, int file, uint64_t offset, uint64_t bytes) {
  const uint64_t available = fileBytes(file);
  require(bytes != 0 && offset <= available && bytes <= available - offset);
  auto allocation = describe(context.device().mapFile({file, offset}, bytes),
                             context.visibleDevice().ordinal(), context.handle());
  allocation->isImported = true;
  Allocations::instance().add(allocation);
  return allocation;
}

std::shared_ptr<Allocation> mapNamed(Context& context, const MemoryName& name) {
  if (name.isOnGpu == context.visibleDevice().adapter().isHost()) {
    fail(Status::InvalidHandle, "a GPU and a CPU device cannot open each other's memory");
  }
  return mapFile(context, name.file.open().get(), name.offset, name.bytes);
}

MemoryName nameOf(Allocation& allocation) {
  const bool isOnGpu = allocation.memory->remoteDevice() != nullptr;
  if (!allocation.isExported && !isOnGpu) {
    // Its pages are about to be replaced, and a write to them meanwhile would be lost.
    Context::drainAll();
  }
  const executive::FilePosition position = allocation.memory->share();
  allocation.isExported = true;
  return {FileName::of(position.descriptor),
          position.offset,
          allocation.bytes,
          allocation.id,
          0,
          isOnGpu};
}

}  // namespace

bool isExportable(uint64_t address) {
  const auto allocation = Allocations::instance().find(address);
  return allocation && allocation->kind() == MemoryKind::Device && !allocation->pool &&
         !allocation->isImported && !GraphAllocation::at(allocation->address());
}

MemoryName exportMemory(uint64_t address) {
  const auto allocation = Allocations::instance().find(address);
  require(allocation && isExportable(address));
  return nameOf(*allocation);
}

uint64_t openMemory(Context& context, const MemoryName& name) {
  const std::lock_guard lock(openedMutex);
  std::erase_if(opened, [](const Opened& entry) { return entry.allocation.expired(); });
  for (Opened& entry : opened) {
    const auto allocation = entry.allocation.lock();
    if (allocation && allocation->context == context.handle() &&
        entry.name.file.inode == name.file.inode && entry.name.id == name.id) {
      ++entry.count;
      return allocation->address();
    }
  }
  const auto allocation = mapNamed(context, name);
  opened.push_back({name, allocation, 1});
  return allocation->address();
}

void closeMemory(Context& context, uint64_t address) {
  {
    const std::lock_guard lock(openedMutex);
    const auto entry = std::ranges::find_if(opened, [&](const Opened& candidate) {
      const auto allocation = candidate.allocation.lock();
      return allocation && allocation->address() == address;
    });
    require(entry != opened.end());
    if (--entry->count != 0) {
      return;
    }
    opened.erase(entry);
  }
  release(context, address, {MemoryKind::Device});
}

std::shared_ptr<SharedPool> SharedPool::create() {
  return std::make_shared<SharedPool>(
      SharedPool{hydrazine::createMemoryFile("ocelot-pool", kPoolFileBytes)});
}

std::shared_ptr<SharedPool> SharedPool::import(int descriptor) {
  require(fileBytes(descriptor) == kPoolFileBytes);
  return std::make_shared<SharedPool>(SharedPool{Descriptor::duplicate(descriptor), true});
}

MemoryName exportPoolMemory(uint64_t address) {
  const auto allocation = Allocations::instance().find(address);
  require(allocation && allocation->pool && allocation->pool->sharing);
  MemoryName name = nameOf(*allocation);
  name.pool = allocation->pool->sharing->identity();
  return name;
}

uint64_t importPoolMemory(Context& context, const MemoryPool& pool, const MemoryName& name) {
  require(pool.sharing && pool.sharing->imported && pool.sharing->identity() == name.pool);
  return mapNamed(context, name)->address();
}

ExternalMemory::ExternalMemory(int descriptor, uint64_t bytes) : bytes_(bytes) {
  require(bytes != 0 && bytes <= fileBytes(descriptor));
  const SharedPage trial(descriptor, bytes);
  file_ = Descriptor(descriptor);
}

uint64_t ExternalMemory::map(Context& context, uint64_t offset, uint64_t bytes) const {
  require(offset <= bytes_ && bytes <= bytes_ - offset);
  return mapFile(context, file_.get(), offset, bytes)->address();
}

}  // namespace ocelot::runtime
