#include "ocelot/runtime/capture/device_state.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "ocelot/executive/host/host_device.h"
#include "ocelot/executive/observation.h"
#include "ocelot/runtime/array.h"
#include "ocelot/runtime/context.h"

namespace ocelot::runtime::capture {
namespace {

/// No GPU has more texture objects at a time.
constexpr size_t kMostHandles = size_t{1} << 20;

executive::ArrayLayout layoutOf(std::span<const std::shared_ptr<Array>> levels, bool mipmapped) {
  const ArrayShape& shape = levels.front()->shape();
  executive::ArrayLayout layout{
      {shape.format, shape.geometry(), shape.has(ArrayShape::Layered)}, mipmapped, shape.flags};
  for (const auto& level : levels) {
    layout.texels.levels.emplace_back(level->image()).address -= levels.front()->image().address;
  }
  return layout;
}

}  // namespace

void MemoryPort::read(const MemoryHandle& memory, uint64_t address, std::span<char> into) {
  // The system's view is also proof against memory that the program has registered and then freed.
  const bool isRegistered = memory->kind() == executive::MemoryKind::Registered;
  if (isRegistered || (executive::Observers::exist() && !memory->remoteDevice())) {
    if (ownMemory_.get() < 0) {
      ownMemory_ = hydrazine::Descriptor(open("/proc/self/mem", O_RDONLY | O_CLOEXEC));
    }
    if (pread(ownMemory_.get(), into.data(), into.size(), static_cast<off_t>(address)) !=
        std::ssize(into)) {
      throw hydrazine::Error(fmt::format("the memory at {:#x} cannot be read", address));
    }
    return;
  }
  queue_->submit(executive::CopyCommand{{.address = reinterpret_cast<uint64_t>(into.data())},
                                        {.address = address, .memory = memory},
                                        {into.size()}},
                 executive::Completion::Ended);
}

void MemoryPort::write(const MemoryHandle& memory, uint64_t address, std::string_view bytes) {
  queue_->submit(executive::CopyCommand{{.address = address, .memory = memory},
                                        {.address = reinterpret_cast<uint64_t>(bytes.data())},
                                        {bytes.size()}},
                 executive::Completion::Ended);
}

executive::DeviceHeap* heapOf(executive::Device& device) {
  auto* host = dynamic_cast<executive::HostDevice*>(&device);
  return host ? &host->heap() : nullptr;
}

std::map<uint64_t, executive::ArrayLayout> arraysOf(const Context& context) {
  std::map<uint64_t, executive::ArrayLayout> layouts;
  for (const std::shared_ptr<Object>& object : ownedBy(context)) {
    if (const auto array = std::dynamic_pointer_cast<Array>(object)) {
      layouts[array->image().address] = layoutOf({&array, 1}, false);
    } else if (const auto* mipmapped = dynamic_cast<const MipmappedArray*>(object.get())) {
      layouts[mipmapped->level(0).image().address] = layoutOf(mipmapped->levels(), true);
    }
  }
  return layouts;
}

uint64_t createTextureAs(executive::Device& device, uint64_t wanted, executive::TextureUse use,
                         const semantics::Texture& texture) {
  if (auto* host = dynamic_cast<executive::HostDevice*>(&device)) {
    return host->textures().addAs(wanted, use, texture) ? wanted
                                                        : host->createTexture(use, texture);
  }
  // A GPU counts its handles upward, so those below the wanted one are taken for the moment.
  std::vector<uint64_t> spare;
  uint64_t handle = device.createTexture(use, texture);
  while (handle < wanted && wanted <= kMostHandles) {
    spare.push_back(handle);
    handle = device.createTexture(use, texture);
  }
  for (const uint64_t each : spare) device.destroyTexture(each);
  return handle;
}

}  // namespace ocelot::runtime::capture
