#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ocelot/executive/device_runtime.h"
#include "ocelot/executive/service.h"

/// The CUDA runtime functions that kernels can call, in a file for each topic.
namespace ocelot::executive {

/// One thread's call of such a function. Bad addresses throw `Fault`.
class RuntimeCall {
 public:
  RuntimeCall(const Invocation& invocation, unsigned lane, DeviceRuntime& runtime)
      : invocation_(invocation), lane_(lane), runtime_(runtime) {}

  const Launch& launch() const { return *invocation_.group->block->launch; }
  DeviceRuntime& runtime() const { return runtime_; }
  DeviceRuntime::Grid& grid() const { return runtime_.grid(launch().gridId); }
  /// The linear index within the grid.
  uint64_t thread() const;

  /// A scalar argument, zero-extended.
  uint64_t operator[](unsigned index) const;

  template <typename T>
  T structure(unsigned index) const {
    T value;
    readArgument(index, &value, sizeof value);
    return value;
  }

  /// What the pointer in an argument points to.
  template <typename T>
  T load(unsigned index) const {
    T value;
    read((*this)[index], &value, sizeof value, alignof(T));
    return value;
  }

  /// Stores through the pointer in an argument.
  template <typename T>
  void store(unsigned index, const T& value) const {
    write((*this)[index], &value, sizeof value, alignof(T));
  }

  void enqueue(uint64_t stream, Command command) const;
  /// Tells observers. See `trace::QueueEvent`.
  void announce(trace::QueueEvent::Kind kind, uint64_t stream, uint64_t index) const;

  /// Returns `value` in place of a status.
  void setResult(uint64_t value) const;

 private:
  void readArgument(unsigned index, void* value, uint32_t bytes) const;
  void read(uint64_t address, void* value, uint32_t bytes, uint32_t alignment) const;
  void write(uint64_t address, const void* value, uint32_t bytes, uint32_t alignment) const;

  const Invocation& invocation_;
  unsigned lane_;
  DeviceRuntime& runtime_;
};

/// It returns `cudaSuccess` unless it sets a result or throws `StatusError`, which also becomes
/// the thread's last error.
struct RuntimeFunction {
  /// Without "cuda" before it or "_ptsz" after it.
  std::string_view name;
  void (*function)(const RuntimeCall& call);
  /// Then a failure returns null.
  bool returnsPointer = false;
};

std::span<const RuntimeFunction> launchFunctions();
std::span<const RuntimeFunction> memoryFunctions();
std::span<const RuntimeFunction> queryFunctions();

/// Fails with `Status::InvalidDeviceFunction` unless the argument is the address of a kernel.
std::shared_ptr<const DeviceFunction> kernelArgument(const RuntimeCall& call, unsigned index);

}  // namespace ocelot::executive
