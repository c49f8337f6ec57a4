#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "ocelot/executive/device.h"
#include "ocelot/runtime/object.h"

namespace ocelot::runtime {

using executive::Protection;

/// What `cuMemCreate` makes.
struct PhysicalAllocation final : Object {
  std::shared_ptr<executive::PhysicalMemory> memory;
  uint64_t bytes = 0;
  int device = 0;
  bool isShareable = false;
  /// A kernel cannot tell, so this is only remembered.
  bool isCompressible = false;
  /// How often the program must release its handle. Guarded by `VirtualMemory`.
  unsigned references = 1;
};

/// Reserved addresses, and the physical memory mapped into them. Thread-safe.
class VirtualMemory {
 public:
  static VirtualMemory& instance();

  uint64_t reserve(uint64_t bytes, uint64_t alignment, uint64_t preferred);
  void unreserve(uint64_t address, uint64_t bytes);

  static Handle create(int device, uint64_t bytes, bool shareable);
  /// The descriptor stays the caller's.
  static Handle import(int device, int descriptor);
  /// The handle of what is mapped at an address, to be released once more.
  Handle retain(uint64_t address);
  void release(PhysicalAllocation& physical);

  void map(uint64_t address, uint64_t bytes, std::shared_ptr<PhysicalAllocation> physical);
  /// These take whole mappings, without holes between them.
  void unmap(uint64_t address, uint64_t bytes);
  void setAccess(uint64_t address, uint64_t bytes, int device, Protection protection);
  Protection accessOf(uint64_t address, int device);

 private:
  struct Mapped {
    std::shared_ptr<executive::Mapping> mapping;
    std::shared_ptr<PhysicalAllocation> physical;
    /// By device.
    std::map<int, Protection> access;
  };
  using Mappings = std::map<uint64_t, Mapped>;

  Mapped& mappingAt(uint64_t address);
  std::pair<Mappings::iterator, Mappings::iterator> wholeMappings(uint64_t address, uint64_t bytes);
  bool overlapsMapping(uint64_t address, uint64_t bytes) const;

  std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<const executive::Memory>> reservations_;
  Mappings mappings_;
};

}  // namespace ocelot::runtime
