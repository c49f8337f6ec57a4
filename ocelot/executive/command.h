#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "ocelot/executive/launch.h"
#include "ocelot/executive/status.h"

/// The work that a queue takes. A command has been checked, and keeps alive what it uses.
namespace ocelot::executive {

class DeviceFunction;
class Marker;
class Memory;

/// A kernel must ask for leave to have larger clusters.
constexpr unsigned kPortableClusterBlocks = 8;

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  std::optional<Dim3> cluster;
  uint64_t dynamicSharedBytes = 0;
  bool cooperative = false;
};

struct LaunchCommand {
  std::shared_ptr<const DeviceFunction> function;
  LaunchShape shape;
  std::vector<std::byte> parameters;
};

/// The size of a box of bytes. A plain range is one row.
struct Extent {
  uint64_t width = 0;
  uint64_t height = 1;
  uint64_t depth = 1;

  bool empty() const { return width == 0 || height == 0 || depth == 0; }
};

/// Where a box lies.
struct Region {
  /// Of the box's first byte.
  uint64_t address = 0;
  /// Bytes from one row to the next, and from one slice to the next.
  uint64_t pitch = 0;
  uint64_t slicePitch = 0;
  /// Null for pageable host memory.
  std::shared_ptr<const Memory> memory;
};

/// As in CUDA, pageable memory has been read or written by the time that the command is accepted.
struct CopyCommand {
  Region destination;
  Region source;
  Extent extent;
};

struct FillCommand {
  Region destination;
  Extent extent;
  uint64_t value = 0;
  /// 1, 2, 4 or 8. It divides the address and the width.
  unsigned valueBytes = 1;
};

/// Runs on a thread of the device's, even after a launch has failed, and is told of the failure.
struct HostCommand {
  std::function<void(Status)> function;
};

/// Holds the queue until a marker, of any queue, has been reached.
struct WaitCommand {
  std::shared_ptr<const Marker> marker;
};

/// Holds the queue until a word of memory compares with a value.
struct WaitValueCommand {
  /// Numbered like `CUstreamWaitValue_flags`.
  enum class Test : uint8_t { CyclicAtLeast, Equal, AnyBitInBoth, AnyBitInNeither };

  Region word;
  uint64_t value = 0;
  /// 4 or 8.
  unsigned valueBytes = 4;
  Test test = Test::Equal;
};

/// Keeps memory allocated until the earlier commands have ended.
struct ReleaseCommand {
  std::shared_ptr<const Memory> memory;
};

using Command = std::variant<LaunchCommand, CopyCommand, FillCommand, HostCommand, WaitCommand,
                             WaitValueCommand, ReleaseCommand>;

}  // namespace ocelot::executive
