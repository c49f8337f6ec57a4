#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ocelot/executive/command.h"
#include "ocelot/executive/device_properties.h"
#include "ocelot/executive/loaded_module.h"
#include "ocelot/executive/status.h"
#include "ocelot/executive/texture_table.h"

/// What the runtime needs from a back end, shaped so that each call can be one call of NVIDIA's
/// driver. Everything here is thread-safe and reports failure by throwing `StatusError`.
namespace ocelot::executive {

class Adapter;
class Device;

enum class MemoryKind : uint8_t {
  Device,
  Pinned,
  Managed,
  /// The program's own memory, opened to kernels.
  Registered,
  /// A module's `.global` or `.const` variable.
  Variable,
  /// Physical memory mapped into reserved addresses.
  Mapped,
  /// Ocelot's own, which both the host and kernels use.
  Internal,
  /// What a heap gives out to kernels piece by piece.
  Arena,
};

/// A byte of an open file.
struct FilePosition {
  int descriptor = -1;
  uint64_t offset = 0;
};

/// A range of addresses, given back when the last owner lets go. It may outlive its device.
class Memory {
 public:
  Memory(MemoryKind kind, uint64_t address, uint64_t bytes)
      : kind_(kind), address_(address), bytes_(bytes) {}
  Memory(const Memory&) = delete;
  virtual ~Memory() = default;

  MemoryKind kind() const { return kind_; }
  uint64_t address() const { return address_; }
  uint64_t bytes() const { return bytes_; }

  /// Null if the host can use its addresses; otherwise a device whose queues can.
  virtual std::shared_ptr<Device> remoteDevice() const { return nullptr; }
  /// A hint for a part of managed memory, numbered like `CUmem_advise`. A null `place` is the host.
  virtual void advise(uint64_t /*address*/, uint64_t /*bytes*/, int /*advice*/,
                      const Adapter* /*place*/) const {}

  /// Says that its contents are no longer needed, so that its pages can be given back.
  virtual void discard() const {}
  /// Moves it, at the same address, into a file that other processes can map and that stays open
  /// while it lives. Nothing may write to its pages during the first call.
  virtual FilePosition share() const { fail(Status::NotSupported); }

 private:
  MemoryKind kind_;
  uint64_t address_;
  uint64_t bytes_;
};

/// Numbered like `CUmemAccess_flags`.
enum class Protection : uint8_t { None = 0, Read = 1, ReadWrite = 3 };

/// It starts with `Protection::None`.
class Mapping : public Memory {
 public:
  Mapping(uint64_t address, uint64_t bytes) : Memory(MemoryKind::Mapped, address, bytes) {}

  virtual void protect(Protection protection) = 0;
};

/// Memory without an address. Its contents last while it or a mapping of it does.
class PhysicalMemory {
 public:
  virtual ~PhysicalMemory() = default;

  /// For `Adapter::importPhysicalMemory` in any process. It stays open while this object lives.
  virtual int descriptor() const = 0;
  /// Maps its first `bytes` at an unmapped `address` within `reservation`.
  virtual std::shared_ptr<Mapping> map(std::shared_ptr<const Memory> reservation, uint64_t address,
                                       uint64_t bytes) = 0;
};

/// A point in a queue.
class Marker {
 public:
  virtual ~Marker() = default;

  virtual bool reached() const = 0;
  virtual void wait() const = 0;
  /// Both must be timed and reached.
  virtual double millisecondsSince(const Marker& start) const = 0;
};

/// How far a command has got when `Queue::submit` returns.
enum class Completion : uint8_t {
  Queued,
  /// Ended if nothing was ahead of it and the device can do it on the spot; otherwise queued.
  Prompt,
  Ended,
};

/// Runs commands in order, at the same time as the host and other queues. Its commands go on after
/// it is destroyed.
class Queue {
 public:
  virtual ~Queue() = default;

  virtual void submit(Command command, Completion completion) = 0;
  /// The point after all commands so far.
  virtual std::shared_ptr<const Marker> mark(bool timed) = 0;
  virtual bool idle() const = 0;
  /// Like `mark`, but may be cheaper, and may come to cover later commands. Null only if idle.
  virtual std::shared_ptr<const Marker> end() { return idle() ? nullptr : mark(false); }
  /// A hint to move a part of managed memory, in order. A null `place` is the host.
  virtual void prefetch(const Region& /*start*/, uint64_t /*bytes*/, const Adapter* /*place*/) {}
};

struct GraphNode {
  /// None for a node that only joins others.
  std::optional<Command> command;
  /// Indices of earlier nodes.
  std::vector<size_t> dependencies;
};

/// A graph that its device launches as a whole.
class CompiledGraph {
 public:
  virtual ~CompiledGraph() = default;

  /// Says whether it could: the queue must be one of the device's own.
  virtual bool launch(Queue& queue) const = 0;
};

/// What a kernel needs and declares.
struct FunctionInfo {
  std::string name;
  std::vector<Slot> parameters;
  KernelResources resources;
  ir::Tuning tuning;
  unsigned registers = 0;
  /// Of the PTX: 80 for `sm_80`.
  unsigned architecture = 0;
  /// The largest block that a GPU has registers for.
  std::optional<unsigned> threadLimit;
};

/// A kernel. It keeps its module loaded.
class DeviceFunction {
 public:
  virtual ~DeviceFunction() = default;

  virtual const FunctionInfo& info() const = 0;

  /// Passes on what the program has set, numbered like `CUfunction_attribute` and `CUfunc_cache`.
  /// No valid launch depends on it.
  virtual void setAttribute(int /*attribute*/, int /*value*/) const {}
  virtual void preferCache(int /*preference*/) const {}
  /// The blocks that fit a multiprocessor, and the clusters that fit the device, if that takes more
  /// than `info` to work out.
  virtual std::optional<int> residentBlocks(const LaunchShape& /*shape*/) const { return {}; }
  virtual std::optional<int> residentClusters(const LaunchShape& /*shape*/) const { return {}; }
};

/// The memory of variables, by name.
using Variables = std::map<std::string, std::shared_ptr<const Memory>, std::less<>>;

class DeviceModule {
 public:
  virtual ~DeviceModule() = default;

  /// Null if there is no such kernel.
  virtual std::shared_ptr<const DeviceFunction> findFunction(std::string_view name) = 0;
  virtual const Variables& variables() const = 0;
};

/// Numbered like `CUlimit`.
enum class Limit : uint8_t {
  StackBytes,
  PrintfBytes,
  HeapBytes,
  SynchronisationDepth,
  PendingLaunches,
  L2FetchBytes,
  PersistingL2Bytes,
};

/// The texels of a CUDA array.
struct ArrayLayout {
  /// Its levels follow each other from address 0, without padding. Its sampler does not count.
  semantics::Texture texels;
  bool mipmapped = false;
  /// Numbered like the `CUDA_ARRAY3D_*` flags.
  unsigned flags = 0;

  uint64_t bytes() const { return texels.levels.back().rowAddress(0, texels.levels.back().slices); }
};

/// The device's side of one CUDA context.
class Device {
 public:
  virtual ~Device() = default;

  /// `kind` is `Device`, `Pinned`, `Managed`, `Internal` or `Arena`, and `bytes` is not 0. The
  /// address is a multiple of 512.
  virtual std::shared_ptr<const Memory> allocate(MemoryKind kind, uint64_t bytes) = 0;
  /// `Device` memory for copies and `createTexture`. On a GPU, kernels cannot use its addresses,
  /// and only such memory can hold a surface, or a texture other than a buffer or a plane.
  virtual std::shared_ptr<const Memory> allocateArray(const ArrayLayout& layout) {
    return allocate(MemoryKind::Device, layout.bytes());
  }
  virtual std::shared_ptr<const Memory> registerHostMemory(uint64_t address, uint64_t bytes,
                                                           bool writable) = 0;
  /// Device memory whose contents are those of a file. The descriptor is not needed afterwards.
  virtual std::shared_ptr<const Memory> mapFile(FilePosition start, uint64_t bytes) = 0;

  /// Every load of one program shares its `managed` variables: this uses those that are there and
  /// adds the others.
  virtual std::shared_ptr<DeviceModule> load(std::shared_ptr<const ir::Module> module,
                                             Variables& managed) = 0;
  /// The same for a program that came as a fat binary, a wrapper or a cubin, of which a GPU can
  /// use more than the PTX. Unless `Adapter::isHost`, `module` is null if there is no PTX.
  virtual std::shared_ptr<DeviceModule> loadImage(const void* /*image*/,
                                                  std::shared_ptr<const ir::Module> module,
                                                  Variables& managed) {
    return load(std::move(module), managed);
  }

  /// Whether its kernels may use the memory of a device that `Adapter::canAccess`.
  virtual void setPeerAccess(Device& /*peer*/, bool /*allowed*/) {}

  /// Returns the handle, never 0, by which kernels name a texture or surface.
  virtual uint64_t createTexture(TextureUse use, semantics::Texture texture) = 0;
  virtual void destroyTexture(uint64_t handle) = 0;

  /// A lower number is a higher priority.
  virtual std::unique_ptr<Queue> createQueue(int priority) = 0;
  /// Whether a `HostCommand` may submit work and wait for it.
  virtual bool hostCommandsMayUseQueues() const { return true; }

  /// Whether `compileGraph` is worth trying.
  virtual bool compilesGraphs() const { return false; }
  /// Null unless `queue` is one of its own, and it can launch all of the nodes as a whole.
  virtual std::shared_ptr<const CompiledGraph> compileGraph(const Queue& /*queue*/,
                                                            std::vector<GraphNode>&& /*nodes*/) {
    return nullptr;
  }

  virtual uint64_t limit(Limit limit) const = 0;
  virtual void setLimit(Limit limit, uint64_t value) = 0;

  /// The fault that has ended all work on this device, or `Success`.
  virtual Status failure() const = 0;
  /// How many commands have failed, with those that left the device usable.
  virtual uint64_t failedCommands() const = 0;
  /// `failure`, or else, once, the error of a launch that left the device usable.
  virtual Status takeError() = 0;
  /// Writes out what kernels have printed.
  virtual void flushOutput() = 0;
};

/// One CUDA device, on which contexts are opened.
class Adapter {
 public:
  /// Of reservations, physical memory and mappings.
  static constexpr uint64_t kGranularity = uint64_t{2} << 20;

  virtual ~Adapter() = default;

  virtual const DeviceProperties& properties() const = 0;
  virtual uint64_t freeMemory() const = 0;
  virtual std::shared_ptr<Device> open() = 0;

  /// Whether kernels run in this process.
  virtual bool isHost() const { return true; }
  /// Whether its kernels can use another's memory.
  virtual bool canAccess(const Adapter& peer) const { return peer.isHost(); }

  /// Addresses without memory, at `preferred` if that is not 0 and is free.
  virtual std::shared_ptr<const Memory> reserve(uint64_t bytes, uint64_t alignment,
                                                uint64_t preferred) = 0;
  virtual std::shared_ptr<PhysicalMemory> createPhysicalMemory(uint64_t bytes) = 0;
  /// The descriptor stays the caller's.
  virtual std::shared_ptr<PhysicalMemory> importPhysicalMemory(int descriptor) = 0;
};

}  // namespace ocelot::executive
