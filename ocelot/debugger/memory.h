#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "ocelot/debugger/launch.h"

/// The debugger names memory of every space by its generic address. What lies at a shared, local
/// or parameter address depends on the thread that asks.
namespace ocelot::debugger {

/// An address that is generic already stays as it is.
uint64_t toGeneric(ir::Space space, uint64_t address);
ir::Space spaceOf(uint64_t generic);
/// Within its space: "shared 0x400", or "0x201000000000" if that is global.
std::string describeAddress(uint64_t generic);

/// A byte, whoever asks.
struct Place {
  /// Generic, and if shared as the block itself knows it.
  uint64_t address = 0;
  /// As much of a thread as tells this memory apart from its like. The rest is zero.
  Thread owner;

  /// Throws `hydrazine::Error` if the address needs a thread and there is none.
  static Place of(uint64_t generic, const std::optional<Thread>& thread);
  static Place of(const trace::Access& access, const Thread& thread);
};

class Memory {
 public:
  struct Allocation {
    uint64_t bytes = 0;
    trace::MemoryKind kind = trace::MemoryKind::Device;
    std::string name;
  };

  void add(const trace::AllocationEvent& allocation);
  void remove(const trace::AllocationEvent& allocation) { allocations_.erase(allocation.address); }
  /// By address.
  const std::map<uint64_t, Allocation>& allocations() const { return allocations_; }

  /// Throws `hydrazine::Error` unless all the bytes are there.
  void read(const Place& place, std::span<std::byte> into) const;

 private:
  bool readGlobal(uint64_t address, std::span<std::byte> into) const;

  std::map<uint64_t, Allocation> allocations_;
};

}  // namespace ocelot::debugger
