#include "hydrazine/scratch_memory.h"

#include <sys/mman.h>

#include <new>

namespace hydrazine {

ScratchMemory::~ScratchMemory() {
  if (data_) munmap(data_, capacity_);
}

void ScratchMemory::reserve(size_t bytes) {
  if (bytes <= capacity_) return;
  void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  if (data_) munmap(data_, capacity_);
  data_ = static_cast<std::byte*>(mapped);
  capacity_ = bytes;
}

void ScratchMemory::clear() {
  if (data_) madvise(data_, capacity_, MADV_DONTNEED);
}

}  // namespace hydrazine
