#include "ocelot/runtime/graph/graph_memory.h"

#include <algorithm>
#include <utility>

#include "ocelot/executive/observation.h"
#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/context.h"

namespace ocelot::runtime {
namespace {

/// Recursive, since an allocation may be let go of while it is held.
std::recursive_mutex memoryMutex;
std::map<uint64_t, GraphAllocation*> allocationsByAddress;
std::map<int, GraphMemory::Usage> usageByDevice;

/// For each allocation that `graph` makes or frees, the last node to do so.
std::map<uint64_t, const Node*> lastMemoryNodes(const Graph& graph) {
  std::map<uint64_t, const Node*> last;
  for (const auto& node : graph.nodes()) {
    if (const auto* allocate = std::get_if<AllocateAction>(&node->action())) {
      last[allocate->allocation->address()] = node.get();
    } else if (const auto* free = std::get_if<FreeAction>(&node->action())) {
      last[free->allocation->address()] = node.get();
    }
  }
  return last;
}

bool allocates(const Graph& graph, const GraphAllocation& allocation) {
  return std::ranges::any_of(graph.nodes(), [&](const auto& node) {
    const auto* allocate = std::get_if<AllocateAction>(&node->action());
    return allocate && allocate->allocation.get() == &allocation;
  });
}

}  // namespace

std::shared_ptr<GraphAllocation> GraphAllocation::at(uint64_t address) {
  const std::lock_guard lock(memoryMutex);
  const auto found = allocationsByAddress.find(address);
  return found == allocationsByAddress.end() ? nullptr : found->second->weak_from_this().lock();
}

GraphAllocation::GraphAllocation(std::shared_ptr<const executive::Memory> memory, int device)
    : memory_(std::move(memory)), device_(device) {
  // Known from the start, so that the graph's copies and fills can be checked.
  Allocations::instance().add(describe(memory_, device, 0));
  const std::lock_guard lock(memoryMutex);
  allocationsByAddress[address()] = this;
}

GraphAllocation::~GraphAllocation() {
  Allocations::instance().erase(address());
  const std::lock_guard lock(memoryMutex);
  allocationsByAddress.erase(address());
  usageByDevice[device_].resident -= resident_ ? bytes() : 0;
}

void GraphAllocation::free(executive::Queue* queue) {
  if (!queue) {
    executive::notifyAll(&trace::Observer::freedInStream,
                         trace::StreamMemoryEvent{address(), bytes()});
  } else {
    announceIn(*queue, &trace::Observer::freedInStream, address(), bytes());
    queue->submit(executive::ReleaseCommand{memory_}, Completion::Queued);
  }
  const std::lock_guard lock(memoryMutex);
  require(live_ != nullptr);
  lastUse_ = queue ? queue->mark(false) : nullptr;
  live_.reset();
}

AllocateAction GraphMemory::makeAllocation(const Graph& graph, std::span<const Link> dependencies,
                                           Context& context, uint64_t bytes) {
  require(bytes != 0);
  const int device = context.visibleDevice().ordinal();
  const auto before = graph.withAncestors(dependencies);
  for (const auto& [address, node] : lastMemoryNodes(graph)) {
    const auto* free = std::get_if<FreeAction>(&node->action());
    if (free && before.contains(node->handle()) && free->allocation->device() == device &&
        free->allocation->bytes() >= bytes && allocates(graph, *free->allocation)) {
      return {free->allocation, bytes};
    }
  }
  auto memory = context.device().allocate(MemoryKind::Device, bytes);
  return {std::make_shared<GraphAllocation>(std::move(memory), device), bytes};
}

FreeAction GraphMemory::makeFree(const Graph& graph, uint64_t address) {
  auto allocation = GraphAllocation::at(address);
  const Node* last = lastMemoryNodes(graph)[address];
  require(allocation && !(last && isAnyOf<FreeAction>(last->action())));
  return {std::move(allocation)};
}

void GraphMemory::beginLaunch(std::span<const MemoryChange> changes, bool freeFirst) {
  const std::lock_guard lock(memoryMutex);
  std::map<const GraphAllocation*, bool> live;
  for (const auto& [allocation, allocates] : changes) {
    const bool wasLive = allocation->live_ && !(freeFirst && allocates);
    bool& isLive = live.try_emplace(allocation.get(), wasLive).first->second;
    if (std::exchange(isLive, allocates) == allocates) {
      fail(Status::InvalidValue,
           allocates ? "a graph is launched while memory that it allocates has not been freed"
                     : "a graph is launched that frees memory which is not allocated");
    }
  }
  for (const auto& [allocation, allocates] : changes) {
    allocation->live_ = allocates ? allocation : nullptr;
    ++allocation->launches_;
    Usage& usage = usageByDevice[allocation->device_];
    usage.resident += std::exchange(allocation->resident_, true) ? 0 : allocation->bytes();
    usage.usedHigh = std::max(usage.usedHigh, usage.resident);
    usage.reservedHigh = std::max(usage.reservedHigh, usage.resident);
  }
}

void GraphMemory::endLaunch(std::span<const MemoryChange> changes,
                            const std::shared_ptr<const executive::Marker>& end) {
  const std::lock_guard lock(memoryMutex);
  for (const MemoryChange& change : changes) {
    change.allocation->lastUse_ = end;
    --change.allocation->launches_;
  }
}

GraphMemory::Usage GraphMemory::usage(int device) {
  const std::lock_guard lock(memoryMutex);
  return usageByDevice[device];
}

void GraphMemory::resetHigh(int device, uint64_t Usage::* mark) {
  const std::lock_guard lock(memoryMutex);
  usageByDevice[device].*mark = usageByDevice[device].resident;
}

void GraphMemory::trim(int device) {
  const std::lock_guard lock(memoryMutex);
  for (const auto& [address, allocation] : allocationsByAddress) {
    const bool inUse = allocation->live_ || allocation->launches_ != 0 ||
                       (allocation->lastUse_ && !allocation->lastUse_->reached());
    if (allocation->device_ == device && allocation->resident_ && !inUse) {
      allocation->memory_->discard();
      allocation->resident_ = false;
      usageByDevice[device].resident -= allocation->bytes();
    }
  }
}

}  // namespace ocelot::runtime
