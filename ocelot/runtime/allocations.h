#pragma once

#include <atomic>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <shared_mutex>
#include <vector>

#include "ocelot/executive/device.h"
#include "ocelot/runtime/object.h"

namespace ocelot::runtime {

class Context;
class ManagedAdvice;
class MemoryPool;

using executive::MemoryKind;
using executive::Protection;

/// Memory as the program knows it.
struct Allocation {
  std::shared_ptr<const executive::Memory> memory;
  /// As asked for. A pool may have given more.
  uint64_t bytes = 0;
  int device = 0;
  /// 0 for memory that outlasts contexts: that of pools, mappings and managed variables.
  Handle context = 0;
  /// Those of the call that made it.
  unsigned flags = 0;
  /// A module's, which the program cannot free.
  bool isVariable = false;
  /// A file's or another process's.
  bool isImported = false;
  std::atomic<bool> isExported = false;
  std::shared_ptr<MemoryPool> pool;
  std::shared_ptr<ManagedAdvice> advice;
  /// Never used again in this process.
  uint64_t id = newHandle();
  std::atomic<Protection> protection = Protection::ReadWrite;
  std::atomic<bool> synchronousTransfers = false;

  uint64_t address() const { return memory->address(); }
  MemoryKind kind() const { return memory->kind(); }
  bool isHost() const { return kind() == MemoryKind::Pinned || kind() == MemoryKind::Registered; }
  bool isOnDevice() const { return !isHost() && kind() != MemoryKind::Managed; }
};

/// An allocation of all of some memory.
std::shared_ptr<Allocation> describe(std::shared_ptr<const executive::Memory> memory, int device,
                                     Handle context);

/// Every allocation of the process, by address. Thread-safe.
class Allocations {
 public:
  static Allocations& instance();

  /// Returns false, and does nothing, if it overlaps another.
  bool add(std::shared_ptr<Allocation> allocation);
  /// The one that holds the address, or null.
  std::shared_ptr<Allocation> find(uint64_t address) const;
  /// In the order of their addresses.
  std::vector<std::shared_ptr<Allocation>> all() const;
  /// Throws `Status::InvalidValue` unless one of these kinds starts there, and is no variable.
  std::shared_ptr<Allocation> remove(uint64_t address, std::initializer_list<MemoryKind> kinds);
  void erase(uint64_t address);
  void removeAllOf(Handle context);

 private:
  mutable std::shared_mutex mutex_;
  std::map<uint64_t, std::shared_ptr<Allocation>> byAddress_;
};

/// `kind` is `Device`, `Pinned` or `Managed`. Returns the address, or 0 for no bytes.
uint64_t allocate(Context& context, MemoryKind kind, uint64_t bytes, unsigned flags = 0);
/// The same for memory that `make` gets from the context's device.
uint64_t allocateWith(Context& context,
                      const std::function<std::shared_ptr<const executive::Memory>()>& make,
                      unsigned flags = 0);

/// Waits for the work that may use an allocation of one of these kinds, and frees it.
void release(Context& context, uint64_t address, std::initializer_list<MemoryKind> kinds);

void registerHostMemory(Context& context, uint64_t address, uint64_t bytes, unsigned flags,
                        bool writable);

}  // namespace ocelot::runtime
