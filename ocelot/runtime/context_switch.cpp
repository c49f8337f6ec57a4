#include "ocelot/runtime/context_switch.h"

#include <algorithm>
#include <cstring>

#include "hydrazine/log.h"
#include "ocelot/analysis/call_graph.h"
#include "ocelot/executive/host/host_adapter.h"
#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/array.h"
#include "ocelot/runtime/capture/device_state.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/memory_pool.h"
#include "ocelot/runtime/module.h"
#include "ocelot/runtime/program.h"
#include "ocelot/transforms/count_blocks.h"

namespace ocelot::runtime {
namespace {

using MemoryHandle = capture::MemoryPort::MemoryHandle;

constexpr uint64_t kBytesAtATime = uint64_t{4} << 20;

/// Does all that can fail before it takes anything from the source.
class ContextSwitch {
 public:
  ContextSwitch(Context& to, Context& from, Addresses addresses)
      : to_(to),
        from_(from),
        writer_(to.device()),
        reader_(from.device()),
        isSameKind_(adapterOf(to).isHost() == adapterOf(from).isHost()),
        keepsDeviceMemory_(addresses == Addresses::KeepIfPossible && isSameKind_ &&
                           adapterOf(to).isHost()) {}

  std::map<uint64_t, uint64_t> run() && {
    prepareAllocations();
    copyVariables();
    try {
      prepareTextures();
    } catch (...) {
      for (const MovedTexture& texture : textures_) to_.device().destroyTexture(texture.handle);
      throw;
    }
    commitAllocations();
    commitArrays();
    commitTextures();
    if (const auto* heap = capture::heapOf(from_.device()); heap && !heap->state().blocks.empty()) {
      hydrazine::logWarning("contextSwitch does not move what kernels have taken from malloc");
    }
    std::map<uint64_t, uint64_t> result = std::move(renamed_);
    for (const auto& [address, memory] : homes_) result[address] = memory->address();
    return result;
  }

 private:
  struct MovedTexture {
    TextureUse use;
    uint64_t oldHandle;
    uint64_t handle;
    TextureDescription description;
  };

  static executive::Adapter& adapterOf(const Context& context) {
    return context.visibleDevice().adapter();
  }

  bool belongsToSource(const Allocation& allocation) const {
    return !allocation.isVariable && !allocation.isImported &&
           (allocation.context == from_.handle() ||
            (allocation.pool && allocation.device == from_.visibleDevice().ordinal()));
  }

  /// Where an address in or just after something that is moved will be; any other as it is.
  uint64_t moved(uint64_t address) const {
    const auto after = homes_.upper_bound(address);
    if (after == homes_.begin()) return address;
    const auto& [start, memory] = *std::prev(after);
    return address - start <= memory->bytes() ? memory->address() + (address - start) : address;
  }

  void copy(const MemoryHandle& to, const MemoryHandle& from, uint64_t bytes) {
    std::string part;
    for (uint64_t offset = 0; offset < bytes; offset += kBytesAtATime) {
      part.resize(std::min(kBytesAtATime, bytes - offset));
      reader_.read(from, from->address() + offset, part);
      writer_.write(to, to->address() + offset, part);
    }
  }

  void prepareAllocations() {
    const auto arrays = capture::arraysOf(from_);
    for (const auto& allocation : Allocations::instance().all()) {
      if (!belongsToSource(*allocation)) continue;
      allocations_.push_back(allocation);
      const uint64_t address = allocation->address();
      MemoryHandle& home = homes_[address];
      if (allocation->isOnDevice() ? keepsDeviceMemory_ : isSameKind_) {
        home = allocation->memory;
        roomNeeded_ += allocation->isOnDevice() && !allocation->pool ? home->bytes() : 0;
      } else if (allocation->kind() == MemoryKind::Registered) {
        home = to_.device().registerHostMemory(address, allocation->bytes, true);
      } else {
        home = arrays.contains(address)
                   ? to_.device().allocateArray(arrays.at(address))
                   : to_.device().allocate(allocation->kind(), allocation->bytes);
        copy(home, allocation->memory, allocation->bytes);
      }
    }
  }

  void copyVariables() {
    std::vector<std::pair<std::shared_ptr<Module>, std::shared_ptr<Module>>> modules;
    for (const auto& old : from_.modules()) {
      const auto& fresh =
          modules.emplace_back(old, to_.moduleOf(old->program().shared_from_this())).second;
      for (const auto& [name, memory] : fresh->variables()) {
        if (const auto* earlier = old->findVariable(name)) homes_[earlier->address()] = memory;
      }
    }
    require(roomNeeded_ <= adapterOf(to_).freeMemory(), Status::OutOfMemory);
    for (const auto& [old, fresh] : modules) {
      const auto code = codeOf(old->program());
      for (const auto& [name, memory] : old->variables()) {
        // Each context's block counts are reported for it.
        if (name.starts_with(transforms::kBlockCounters)) continue;
        const auto home = homes_.find(memory->address());
        if (home == homes_.end() || home->second->address() == memory->address()) continue;
        const auto variable = std::ranges::find(code->variables, name, &ir::Variable::name);
        copyVariable(home->second, memory,
                     variable == code->variables.end() ? std::span<const ir::Relocation>()
                                                       : variable->relocations);
      }
      if (!analysis::CallGraph(*code).addressTaken.empty()) {
        hydrazine::logWarning(
            "contextSwitch does not move pointers to functions, or the objects that have virtual "
            "ones: make them again on the new device");
      }
    }
  }

  /// Empty for a module that has only machine code.
  static std::shared_ptr<const ir::Module> codeOf(Program& program) try {
    return program.code();
  } catch (const StatusError&) {
    return std::make_shared<ir::Module>();
  }

  /// What the initialiser says are pointers must lead to this device's variables and functions.
  void copyVariable(const MemoryHandle& to, const MemoryHandle& from,
                    std::span<const ir::Relocation> relocations) {
    const uint64_t bytes = std::min(to->bytes(), from->bytes());
    if (relocations.empty()) return copy(to, from, bytes);
    std::string value(bytes, '\0');
    std::string initial(bytes, '\0');
    reader_.read(from, from->address(), value);
    writer_.read(to, to->address(), initial);
    for (const ir::Relocation& relocation : relocations) {
      uint64_t pointer = 0;
      if (relocation.firstByte != 0 || relocation.offset + sizeof pointer > bytes) continue;
      const bool isFunction = relocation.target.kind == ir::Operand::Kind::Function;
      std::memcpy(&pointer, &(isFunction ? initial : value)[relocation.offset], sizeof pointer);
      pointer = moved(pointer);
      std::memcpy(&value[relocation.offset], &pointer, sizeof pointer);
    }
    writer_.write(to, to->address(), value);
  }

  void prepareTextures() {
    for (auto [key, description] : from_.textureObjects().all()) {
      const auto [use, handle] = key;
      if (description.resource.array != 0 && !findObject(description.resource.array)) continue;
      semantics::Texture texture = textureOf(description, from_.visibleDevice().properties());
      for (semantics::Image& level : texture.levels) level.address = moved(level.address);
      description.resource.address = moved(description.resource.address);
      textures_.push_back(
          {use, handle, capture::createTextureAs(to_.device(), handle, use, texture), description});
    }
  }

  void commitAllocations() {
    const int device = to_.visibleDevice().ordinal();
    auto* host = dynamic_cast<executive::HostAdapter*>(&adapterOf(to_));
    for (const auto& allocation : allocations_) {
      const MemoryHandle& home = homes_.at(allocation->address());
      if (home == allocation->memory) {
        allocation->device = device;
        if (allocation->pool) continue;
        allocation->context = to_.handle();
        if (host) host->adopt(*home);
        continue;
      }
      Allocations::instance().erase(allocation->address());
      if (allocation->pool) allocation->pool->takeBack(*allocation, nullptr);
      const auto fresh = describe(home, device, to_.handle());
      fresh->flags = allocation->flags;
      Allocations::instance().add(fresh);
    }
  }

  void commitArrays() {
    for (const auto& object : ownedBy(from_)) {
      if (auto* array = dynamic_cast<Array*>(object.get())) {
        array->moveTo(moved(array->image().address));
      } else if (const auto* mipmapped = dynamic_cast<const MipmappedArray*>(object.get())) {
        for (const auto& level : mipmapped->levels()) level->moveTo(moved(level->image().address));
      } else {
        continue;
      }
      reassign(*object, to_);
    }
  }

  void commitTextures() {
    for (const auto& [use, oldHandle, handle, description] : textures_) {
      to_.textureObjects().adopt(use, handle, description);
      from_.textureObjects().destroy(use, oldHandle);
      if (handle != oldHandle) renamed_[oldHandle] = handle;
    }
  }

  Context& to_;
  Context& from_;
  capture::MemoryPort writer_;
  capture::MemoryPort reader_;
  /// Both are CPU devices, or both GPUs, and so can use each other's host memory.
  bool isSameKind_;
  bool keepsDeviceMemory_;
  /// By what is handed over where it is.
  uint64_t roomNeeded_ = 0;
  std::vector<std::shared_ptr<Allocation>> allocations_;
  /// The memory of each allocation and variable on the destination, by its old address.
  std::map<uint64_t, MemoryHandle> homes_;
  std::vector<MovedTexture> textures_;
  std::map<uint64_t, uint64_t> renamed_;
};

}  // namespace

std::map<uint64_t, uint64_t> switchContext(VisibleDevice& destination, VisibleDevice& source,
                                           Addresses addresses) {
  if (&destination == &source) {
    fail(Status::InvalidDevice, "contextSwitch needs two different devices");
  }
  const auto from = source.usePrimary();
  const auto to = destination.usePrimary();
  from->synchronize();
  to->synchronize();
  return ContextSwitch(*to, *from, addresses).run();
}

}  // namespace ocelot::runtime
