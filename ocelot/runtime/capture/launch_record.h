#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/executive/device.h"

/// Saving launches, and running them again elsewhere: see docs/capture.md.
namespace ocelot::runtime::capture {

/// Stored by number.
enum class BufferKind : uint8_t {
  Device,
  Pinned,
  Managed,
  Registered,
  Variable,
  Mapped,
  /// The word that decides a graph's conditional node.
  Condition,
  /// A block from `malloc` in a kernel.
  Heap,
  /// Kernels reach it through textures and surfaces alone, so its address need not be kept.
  Array,
};

/// A piece of memory that a launch could reach.
struct Buffer {
  BufferKind kind = BufferKind::Device;
  uint64_t address = 0;
  uint64_t bytes = 0;
  /// Empty unless it is a variable of the kernel's own module.
  std::string name;
  /// Of an `Array`.
  std::optional<executive::ArrayLayout> layout;

  bool holds(uint64_t other) const { return other - address < bytes; }
};

struct TextureObject {
  executive::TextureUse use = executive::TextureUse::Texture;
  uint64_t handle = 0;
  semantics::Texture texture;
};

/// All that a capture says of a launch, apart from its PTX and the contents of memory.
struct LaunchRecord {
  /// Counts the process's launches from 0.
  uint64_t number = 0;
  std::string kernel;
  std::string moduleName;
  executive::LaunchShape shape;
  std::vector<executive::Slot> slots;
  std::string arguments;

  std::string device;
  unsigned capability = 0;
  unsigned multiprocessors = 1;
  bool fuses = true;
  uint64_t stackBytes = 0;
  uint64_t pendingLaunches = 0;
  uint64_t heapBytes = 0;
  /// 0 if no kernel has called `malloc`, or the device does not show its heap.
  uint64_t heapAddress = 0;

  /// In the order of their addresses.
  std::vector<Buffer> buffers;
  std::vector<TextureObject> textures;
  /// What the launch may need and the capture lacks, each as a clause.
  std::vector<std::string> omissions;

  /// Null if none holds the address.
  const Buffer* bufferAt(uint64_t address) const;
  /// The eight bytes at an offset of the arguments, or 0 if there are fewer.
  uint64_t wordAt(uint64_t offset) const;
  /// "launch 3 of scale(float*, int)".
  std::string title() const;
  /// "the 400 bytes of device memory at 0x2000 (argument 1)".
  std::string describe(const Buffer& buffer) const;
};

std::string_view nameOf(BufferKind kind);

/// "an illegal memory access was encountered (700)".
std::string describe(executive::Status status);

/// Never empty, unlike the text of a `StatusError`.
std::string textOf(const std::exception& error);

std::string encode(const LaunchRecord& record);
/// Throws `generators::Damage`.
LaunchRecord decodeRecord(std::string_view bytes);

}  // namespace ocelot::runtime::capture
