#include "ocelot/runtime/capture/snapshot.h"

#include <fmt/core.h>

#include <algorithm>

#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/runtime/virtual_memory.h"

namespace ocelot::runtime::capture {
namespace {

BufferKind bufferKindOf(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::Pinned:
      return BufferKind::Pinned;
    case MemoryKind::Managed:
      return BufferKind::Managed;
    case MemoryKind::Registered:
      return BufferKind::Registered;
    case MemoryKind::Variable:
      return BufferKind::Variable;
    case MemoryKind::Mapped:
      return BufferKind::Mapped;
    default:
      return BufferKind::Device;
  }
}

bool isWithinReach(const Allocation& allocation, const VisibleDevice& device) {
  return allocation.protection != Protection::None &&
         (allocation.device == device.ordinal() || !allocation.isOnDevice() ||
          device.adapter().canAccess(Platform::get().device(allocation.device).adapter()));
}

Handle physicalMemoryAt(uint64_t address) {
  const Handle handle = VirtualMemory::instance().retain(address);
  VirtualMemory::instance().release(*find<PhysicalAllocation>(handle));
  return handle;
}

}  // namespace

Snapshot::Snapshot(Context& context, const Subject& subject)
    : context_(context), port_(context.device()) {
  const executive::LaunchCommand& command = subject.command;
  record_ = {.number = subject.number,
             .kernel = command.function->info().name,
             .moduleName = subject.module.name,
             .shape = command.shape,
             .slots = command.function->info().parameters,
             .arguments = {reinterpret_cast<const char*>(command.parameters.data()),
                           command.parameters.size()}};
  describeDevice();
  addAllocations();
  for (const auto& [name, memory] : subject.variables) {
    add(bufferKindOf(memory->kind()), memory, memory->bytes());
    entries_[memory->address()].buffer.name = name;
  }
  for (const auto& word : subject.conditions) add(BufferKind::Condition, word, word->bytes());
  addTextures();
  addHeap(subject.usesHeap);
  for (const auto& [address, entry] : entries_) record_.buffers.push_back(entry.buffer);
}

void Snapshot::describeDevice() {
  const Configuration& configuration = Platform::get().configuration();
  const executive::DeviceProperties& properties = context_.visibleDevice().properties();
  record_.device = properties.name;
  record_.capability = properties.capability();
  record_.multiprocessors = properties[executive::DeviceAttribute::MultiprocessorCount];
  record_.fuses = configuration.fuseMultiplyAdd;
  record_.stackBytes = context_.device().limit(executive::Limit::StackBytes);
  record_.pendingLaunches = context_.device().limit(executive::Limit::PendingLaunches);
  record_.heapBytes = context_.device().limit(executive::Limit::HeapBytes);
  if (configuration.hostPointers) {
    record_.omissions.emplace_back("plain host memory, which --host-pointers opens to kernels");
  }
}

void Snapshot::add(BufferKind kind, MemoryPort::MemoryHandle memory, uint64_t bytes) {
  const uint64_t address = memory->address();
  entries_[address] = {{kind, address, bytes}, std::move(memory)};
}

bool Snapshot::isReadable(const MemoryPort::MemoryHandle& memory) try {
  char byte = 0;
  port_.read(memory, memory->address(), {&byte, 1});
  port_.read(memory, memory->address() + memory->bytes() - 1, {&byte, 1});
  return true;
} catch (const hydrazine::Error&) {
  return false;
}

void Snapshot::addAllocations() {
  std::map<Handle, uint64_t> mappings;
  for (const auto& allocation : Allocations::instance().all()) {
    const MemoryKind kind = allocation->kind();
    if (!isWithinReach(*allocation, context_.visibleDevice()) ||
        (kind == MemoryKind::Registered && !isReadable(allocation->memory))) {
      continue;
    }
    add(bufferKindOf(kind), allocation->memory, allocation->bytes);
    if (kind != MemoryKind::Mapped) continue;
    const uint64_t address = allocation->address();
    if (const auto [first, isNew] = mappings.emplace(physicalMemoryAt(address), address); !isNew) {
      record_.omissions.push_back(fmt::format(
          "the link between {:#x} and {:#x}, which map the same memory", first->second, address));
    }
  }
}

void Snapshot::addTextures() {
  for (const auto& [key, description] : context_.textureObjects().all()) {
    try {
      record_.textures.push_back(
          {key.first, key.second, textureOf(description, context_.visibleDevice().properties())});
    } catch (const StatusError&) {
      // Its array has been destroyed, so no correct kernel uses it.
    }
  }
  for (const auto& context : Context::all()) {
    for (auto& [address, layout] : arraysOf(*context)) {
      const auto entry = entries_.find(address);
      if (entry == entries_.end()) continue;
      Buffer& buffer = entry->second.buffer;
      buffer.kind = BufferKind::Array;
      buffer.layout = std::move(layout);
      if (std::ranges::none_of(record_.textures, [&](const TextureObject& object) {
            return buffer.holds(object.texture.levels.front().address);
          })) {
        entries_.erase(entry);
      }
    }
  }
}

void Snapshot::addHeap(bool isUsed) {
  const executive::DeviceHeap* heap = heapOf(context_.device());
  if (!heap) {
    if (isUsed) {
      record_.omissions.emplace_back(
          "what earlier kernels have taken from malloc, which a GPU does not show");
    }
    return;
  }
  const executive::DeviceHeap::State state = heap->state();
  record_.heapAddress = state.arena;
  for (const auto& [address, bytes] : state.blocks) {
    add(BufferKind::Heap, std::make_shared<executive::Memory>(MemoryKind::Arena, address, bytes),
        bytes);
  }
}

CaptureWriter::Source Snapshot::source() {
  return [this](const Piece& piece, std::span<char> into) {
    const uint64_t address = record_.buffers[piece.buffer].address;
    port_.read(entries_.at(address).memory, address + piece.offset, into);
  };
}

}  // namespace ocelot::runtime::capture
