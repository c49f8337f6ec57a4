#pragma once

// With this the header declares every revision of each function under its exported name, such as
// cuMemAlloc_v2, and renames none.
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>
#undef __CUDA_API_VERSION_INTERNAL

#include "ocelot/cuda/boundary.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/launch.h"
#include "ocelot/runtime/memory_pool.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/runtime/thread_state.h"
#include "ocelot/runtime/transfers.h"

namespace ocelot::cuda {

/// The body of a driver function that needs `cuInit`, as nearly all do.
template <typename Body>
CUresult driverCall(const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  const Status status = guarded([&] {
    const runtime::ApiCall call(function);
    runtime::Platform::get();
    return body();
  });
  return static_cast<CUresult>(status == Status::InvalidPitch ? Status::InvalidValue : status);
}

/// Throws `Status::InvalidDevice`.
inline runtime::VisibleDevice& deviceOf(int ordinal) {
  return runtime::Platform::get().device(ordinal);
}

/// The device that a location names. No other kind of location is supported.
runtime::VisibleDevice& deviceOf(const CUmemLocation& location);

/// Takes the special handles too.
inline std::shared_ptr<runtime::Stream> streamOf(CUstream stream) {
  return runtime::Stream::resolve(handleOf(stream));
}

/// A kernel's handle stands for its function in the current context.
inline std::shared_ptr<runtime::Function> functionOf(CUfunction function) {
  return runtime::Function::resolve(handleOf(function), *runtime::usableContext());
}

inline std::shared_ptr<runtime::MemoryPool> poolOf(CUmemoryPool pool) {
  return runtime::find<runtime::MemoryPool>(handleOf(pool), Status::InvalidValue);
}

inline executive::Protection protectionOf(CUmemAccess_flags flags) {
  require(flags == CU_MEM_ACCESS_FLAGS_PROT_NONE || flags == CU_MEM_ACCESS_FLAGS_PROT_READ ||
          flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  return static_cast<executive::Protection>(flags);
}

/// Whether any kind of handle is asked for. Throws for those that are not file descriptors.
bool isShareable(CUmemAllocationHandleType types);

/// From the last two parameters of `cuLaunchKernel`.
runtime::Arguments argumentsOf(void** addresses, void** extra);

/// The destination and the source of a copy.
std::pair<runtime::Place, runtime::Place> placesOf(const CUDA_MEMCPY3D& box);

/// The stream memory operations, on a word of 4 or 8 bytes.
executive::WaitValueCommand makeWordWait(CUdeviceptr address, uint64_t value, unsigned bytes,
                                         unsigned flags);
executive::FillCommand makeWordWrite(CUdeviceptr address, uint64_t value, unsigned bytes,
                                     unsigned flags);

/// Null stands for the current context.
std::shared_ptr<runtime::Context> contextOf(CUcontext context);

}  // namespace ocelot::cuda
