#pragma once

#include <cstddef>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>

#include "ocelot/api/error.h"
#include "ocelot/api/external_functions.h"
#include "ocelot/api/launch.h"
#include "ocelot/trace/trace_generator.h"
#include "ocelot/transforms/user_pass.h"

#if __has_include(<cuda_runtime.h>)
#include "ocelot/api/classic_launch.h"
#endif

/// What a program that is linked with `-locelot` can do besides CUDA: see docs/cpp-api.md.
/// Everything is thread-safe, and reports failure by throwing `ocelot::Error`.
namespace ocelot {

/// Reads PTX text or a fat binary, and keeps it under `name`. It is loaded when it is first used,
/// so passes and external functions may still be added.
void registerPTXModule(std::istream& ptx, const std::string& name);
void registerPTXModule(std::string_view ptx, const std::string& name);
/// Frees its variables and its name. Launches that have been submitted still run.
void unregisterModule(const std::string& name);

/// What `cudaLaunchKernel`, `cudaFuncSetAttribute` and their like take in place of a `__global__`
/// function. It is valid until the module is unregistered.
const void* kernelHandle(const std::string& module, const std::string& kernel);
/// Of a `.global` or `.const` variable, on the current device.
void* variableAddress(const std::string& module, const std::string& variable);

/// Runs `pass` on every module that is loaded from now on, after the passes that were added before
/// it. It must live until it is removed, and sees one module at a time. Adding it again does
/// nothing.
void addPTXPass(PTXPass& pass);
/// Modules that are loaded stay as they are. After these the passes may be destroyed.
void removePTXPass(PTXPass& pass);
void clearPTXPasses();

/// Shows `generator` the next launch that the program submits, or if `persistent` all from now on.
/// Those run on the emulator, on either CPU device; on a GPU they go unseen, with a warning.
/// Launches are asynchronous, so the generator must live, and its results be left alone, until the
/// program has waited for the device or removed it.
/// Adding a generator again changes only whether it is persistent.
void addTraceGenerator(trace::TraceGenerator& generator, bool persistent = false);

/// These wait for all work so far, after which the generators may be destroyed. They must not be
/// called from a generator or a stream's host function.
void removeTraceGenerator(trace::TraceGenerator& generator);
void clearTraceGenerators();

/// Named as in `cudaDeviceProp`.
struct DeviceProperties {
  /// "Ocelot cpu", "Ocelot emulator", or a GPU's.
  std::string name;
  int major = 0;
  int minor = 0;
  int multiProcessorCount = 0;
  int warpSize = 0;
  int maxThreadsPerBlock = 0;
  int maxThreadsDim[3] = {};
  int maxGridSize[3] = {};
  int regsPerBlock = 0;
  size_t sharedMemPerBlock = 0;
  size_t totalConstMem = 0;
  size_t totalGlobalMem = 0;
};

/// Device -1 is the current one.
DeviceProperties getDeviceProperties(int device = -1);
inline void getDeviceProperties(DeviceProperties& properties, int device = -1) {
  properties = getDeviceProperties(device);
}

/// The new address of each allocation and variable, by its old one.
using PointerMap = std::map<void*, void*>;

/// Waits for two devices, and moves the memory, variables and textures of one to the other: see
/// docs/capture.md. No other thread may use either meanwhile. The current device stays as it is.
PointerMap contextSwitch(unsigned destination, unsigned source);

/// Caps the host threads of each launch that starts from now on. It cannot raise the `threads`
/// setting.
void limitWorkerThreads(unsigned limit = 1024);

/// Forgets this thread's last CUDA error. A fault has ended its context, and needs `reset`.
void clearErrors();

/// Waits for all work, and then does `cudaDeviceReset` on every device, `clearTraceGenerators` and
/// `clearErrors`. Registered modules, passes and external functions stay.
void reset();

}  // namespace ocelot
