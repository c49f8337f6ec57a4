// What the host code that nvcc generates calls to announce and launch kernels.

#include "ocelot/cuda/runtime/api.h"
#include "ocelot/runtime/launch.h"
#include "ocelot/runtime/lifetime.h"
#include "ocelot/runtime/registry.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace ocelot::cuda {

CUfunction functionHandle(const void* function) {
  require(function != nullptr, Status::InvalidDeviceFunction);
  const Handle kernel = Registry::instance().kernelFor(function);
  return reinterpret_cast<CUfunction>(kernel != 0 ? kernel : handleOf(function));
}

}  // namespace ocelot::cuda

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  void** binary = nullptr;
  guarded([&] { store(binary, Registry::instance().addBinary(wrapper)); });
  return binary;
}

/// Nothing is read until it is used.
void __cudaRegisterFatBinaryEnd(void** /*binary*/) {}

/// At exit it stays, for the static destructors that are still to run.
void __cudaUnregisterFatBinary(void** binary) {
  if (!isExiting()) {
    guarded([&] { Registry::instance().removeBinary(handleOf(binary)); });
  }
}

void __cudaRegisterFunction(void** binary, const char* stub, char* /*deviceFunction*/,
                            const char* name, int /*threadLimit*/, uint3* /*thread*/,
                            uint3* /*block*/, dim3* /*blockSize*/, dim3* /*gridSize*/,
                            int* /*warpSize*/) {
  guarded([&] { Registry::instance().addKernel(handleOf(binary), stub, name); });
}

void __cudaRegisterVar(void** binary, char* shadow, char* /*deviceAddress*/, const char* name,
                       int /*external*/, size_t /*bytes*/, int /*constant*/, int /*global*/) {
  guarded([&] { Registry::instance().addVariable(handleOf(binary), shadow, name); });
}

void __cudaRegisterManagedVar(void** binary, void** pointer, char* /*deviceAddress*/,
                              const char* name, int /*external*/, size_t bytes, int /*constant*/,
                              int /*global*/) {
  guarded([&] { Registry::instance().addManagedVariable(handleOf(binary), pointer, name, bytes); });
}

/// Called before the host first uses a `__managed__` variable.
char __cudaInitModule(void** binary) {
  const cudaError_t result = runtimeCall(
      [&] { Registry::instance().bindManagedVariables(handleOf(binary), *bindRuntimeContext()); });
  if (result != cudaSuccess) {
    guarded([&] { Registry::instance().giveUpManagedVariables(handleOf(binary)); });
  }
  return static_cast<char>(result == cudaSuccess);
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  return static_cast<cudaError_t>(guarded([&] {
    store(deref(kernel), Registry::instance().kernelFor(stub));
    require(*kernel != nullptr, Status::InvalidDeviceFunction);
  }));
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                                     cudaStream_t stream) {
  return remember(guarded([&] {
    ThreadState::get().callConfigurations.push_back(
        {{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, {}, sharedBytes},
         handleOf(stream)});
  }));
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, void* stream) {
  auto& stack = ThreadState::get().callConfigurations;
  if (stack.empty()) {
    return remember(static_cast<Status>(cudaErrorMissingConfiguration));
  }
  const LaunchShape& shape = stack.back().shape;
  *grid = {shape.grid.x, shape.grid.y, shape.grid.z};
  *block = {shape.block.x, shape.block.y, shape.block.z};
  *sharedBytes = shape.dynamicSharedBytes;
  store(*static_cast<cudaStream_t*>(stream), stack.back().stream);
  stack.pop_back();
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               size_t sharedBytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, sharedBytes, stream);
}

}  // extern "C"
