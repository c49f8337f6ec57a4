#pragma once

#include <map>
#include <span>

#include "hydrazine/descriptor.h"
#include "ocelot/executive/device.h"
#include "ocelot/executive/device_heap.h"

namespace ocelot::runtime {
class Context;
}

/// Reading and setting what a device holds, whichever kind it is.
namespace ocelot::runtime::capture {

/// Copies between the host and a device's memory, on a queue that waits for no other. Each call
/// returns when it has ended.
class MemoryPort {
 public:
  using MemoryHandle = std::shared_ptr<const executive::Memory>;

  explicit MemoryPort(executive::Device& device) : queue_(device.createQueue(0)) {}

  /// Observers do not learn of it, so that they report nothing that the program has not done.
  void read(const MemoryHandle& memory, uint64_t address, std::span<char> into);
  void write(const MemoryHandle& memory, uint64_t address, std::string_view bytes);

  executive::Queue& queue() const { return *queue_; }

 private:
  std::unique_ptr<executive::Queue> queue_;
  hydrazine::Descriptor ownMemory_;
};

/// Null for a device that does not show its heap.
executive::DeviceHeap* heapOf(executive::Device& device);

/// A context's arrays, by address.
std::map<uint64_t, executive::ArrayLayout> arraysOf(const Context& context);

/// Makes a texture or surface, with the handle `wanted` if the device can be brought to give that.
/// Returns the handle.
uint64_t createTextureAs(executive::Device& device, uint64_t wanted, executive::TextureUse use,
                         const semantics::Texture& texture);

}  // namespace ocelot::runtime::capture
