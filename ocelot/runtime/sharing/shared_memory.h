#pragma once

#include "ocelot/runtime/object.h"
#include "ocelot/runtime/sharing/shared_file.h"

/// Device memory that several processes use. Thread-safe.
namespace ocelot::runtime {

class Context;
class MemoryPool;

/// Names an allocation, in plain bytes that can be sent to another process.
struct MemoryName {
  FileName file;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  /// `Allocation::id` in the process that made it.
  uint64_t id = 0;
  /// `SharedPool::identity`, or 0.
  uint64_t pool = 0;
  bool isOnGpu = false;
};

/// Whether `exportMemory` takes an address.
bool isExportable(uint64_t address);
/// For an address anywhere in an ordinary allocation. The first call for each waits for all work.
MemoryName exportMemory(uint64_t address);
/// Opening a name again gives the same address, which must then be closed once more.
uint64_t openMemory(Context& context, const MemoryName& name);
void closeMemory(Context& context, uint64_t address);

/// What makes a pool shareable. Its file holds nothing, and only tells pools apart.
struct SharedPool {
  static std::shared_ptr<SharedPool> create();
  /// The descriptor stays the caller's.
  static std::shared_ptr<SharedPool> import(int descriptor);

  uint64_t identity() const { return FileName::of(file.get()).inode; }

  Descriptor file;
  /// An imported pool cannot allocate.
  bool imported = false;
};

MemoryName exportPoolMemory(uint64_t address);
/// The result is freed like any allocation.
uint64_t importPoolMemory(Context& context, const MemoryPool& pool, const MemoryName& name);

/// A file whose parts can be mapped as device memory: `CUexternalMemory`.
class ExternalMemory final : public Object {
 public:
  /// Closes the descriptor if it succeeds.
  ExternalMemory(int descriptor, uint64_t bytes);

  /// The result is freed like any allocation, and may outlive this object.
  uint64_t map(Context& context, uint64_t offset, uint64_t bytes) const;

 private:
  Descriptor file_;
  uint64_t bytes_;
};

}  // namespace ocelot::runtime
