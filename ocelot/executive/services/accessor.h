#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "ocelot/executive/device_services.h"
#include "ocelot/executive/fault.h"
#include "ocelot/executive/service.h"
#include "ocelot/trace/events.h"

/// How services get from an address in any state space to checked host memory.
namespace ocelot::executive {

using trace::AccessKind;

/// Is told of an instruction's accesses before they are checked.
class AccessWatcher {
 public:
  virtual void watch(std::span<const trace::Access> accesses) = 0;

 protected:
  ~AccessWatcher() = default;
};

/// An address in the space that it really lies in: never `Generic` or `SharedCluster`.
struct ResolvedAddress {
  ir::Space space = ir::Space::Global;
  uint64_t address = 0;
  /// For `Shared`, the block that owns the memory. There may be no such block.
  uint32_t clusterRank = 0;
};

ResolvedAddress resolve(const Block& block, ir::Space space, uint64_t address);

/// Memory that one lane may access.
struct Place {
  /// The first byte. The rest follow it, except in `Local`, which is interleaved by words.
  std::byte* data = nullptr;
  ir::Space space = ir::Space::Global;

  void read(void* destination, size_t bytes) const;
  void write(const void* source, size_t bytes) const;
};

/// Translates and checks one instruction's accesses of one kind to one space.
class Accessor {
 public:
  Accessor(const Invocation& invocation, ir::Space space, AccessKind kind)
      : invocation_(invocation), space_(space), kind_(kind), watcher_(invocation.watcher) {}

  /// Throws a `Fault` that names the cause, the address, the size and the thread, unless the lane
  /// may access all the bytes. `alignment` is a power of two.
  Place locate(unsigned lane, uint64_t address, uint32_t bytes, uint32_t alignment);
  Place locate(unsigned lane, uint64_t address, uint32_t bytes) {
    return locate(lane, address, bytes, bytes);
  }

  /// The same for an instruction that works on one space alone, though its address may be generic.
  std::byte* locateIn(ir::Space required, unsigned lane, uint64_t address, uint32_t bytes,
                      uint32_t alignment);

  /// One check for many accesses: the bytes, if they all lie in global memory or in the block's own
  /// shared memory, may be accessed, and nobody watches. Otherwise null, and `locate` must decide.
  std::byte* tryLocate(uint64_t address, uint64_t bytes);

  /// Reports the accesses of all executing lanes as one event, in place of one for each `locate`.
  void announce(unsigned addressOperand, uint32_t bytes);

 private:
  struct Request;

  trace::Access describe(unsigned lane, uint64_t address, uint32_t bytes) const;
  std::byte* locateGlobal(const Request& request, uint64_t address);
  std::byte* locateShared(const Request& request) const;
  [[noreturn]] void fail(FaultKind kind, const Request& request, const std::string& cause) const;

  const Invocation& invocation_;
  ir::Space space_;
  AccessKind kind_;
  AccessWatcher* watcher_;
  /// Neighbouring lanes mostly use the same allocation.
  AccessibleRange range_;
};

}  // namespace ocelot::executive
