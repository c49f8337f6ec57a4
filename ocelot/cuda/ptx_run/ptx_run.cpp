// libgpuocelot.so: runs a kernel on the caller's own memory, with no other CUDA call around it.

#include <fmt/core.h>

#include <map>
#include <mutex>
#include <new>

#include "hydrazine/log.h"
#include "ocelot/executive/failure.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/host_pointers.h"
#include "ocelot/runtime/images.h"
#include "ocelot/runtime/launch.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/runtime/program.h"

namespace ocelot::cuda {
namespace {

using namespace runtime;

/// Each value is an argument itself. A parameter narrower than a pointer takes the low bytes.
std::vector<void*> argumentAddresses(const executive::FunctionInfo& kernel,
                                     std::span<void*> values) {
  if (values.size() != kernel.parameters.size()) {
    fail(Status::InvalidValue, fmt::format("{} takes {} arguments, not {}", kernel.name,
                                           kernel.parameters.size(), values.size()));
  }
  std::vector<void*> addresses;
  for (size_t i = 0; i < values.size(); ++i) {
    if (kernel.parameters[i].bytes > sizeof(void*)) {
      fail(Status::InvalidValue,
           fmt::format("parameter {} of {} is wider than a pointer", i, kernel.name));
    }
    addresses.push_back(static_cast<void*>(&values[i]));
  }
  return addresses;
}

/// Runs one kernel at a time, in a context of its own.
class KernelRunner {
 public:
  KernelRunner() { forceHostPointers(); }

  void run(std::string_view source, std::span<void*> values, const LaunchShape& shape) {
    const std::lock_guard lock(mutex_);
    ensureUsableContext();
    const std::shared_ptr<Function> kernel = firstKernel(source);
    const std::vector<void*> addresses = argumentAddresses(kernel->info(), values);
    context_->legacyStream()->enqueue(makeLaunch(kernel, shape, addresses.data()),
                                      Completion::Ended);
    context_->synchronize();
  }

 private:
  /// A fault ends a context's work, but must not fail the calls after it.
  void ensureUsableContext() {
    const Platform& platform = Platform::initialise();
    if (context_ && context_->device().failure() == Status::Success) {
      return;
    }
    if (context_) {
      kernels_.clear();
      context_->close();
    }
    context_ = Context::open(platform.device(0), 0);
  }

  std::shared_ptr<Function> firstKernel(std::string_view source) {
    if (const auto known = kernels_.find(source); known != kernels_.end()) {
      return known->second;
    }
    const auto program = std::make_shared<Program>(readImage(source, "<ptx>"));
    const std::vector<std::string> names = program->kernelNames();
    if (names.empty()) {
      fail(Status::NotFound, "the module has no kernel");
    }
    auto kernel = context_->moduleOf(program)->findFunction(names.front());
    kernels_.emplace(source, kernel);
    return kernel;
  }

  std::mutex mutex_;
  std::shared_ptr<Context> context_;
  std::map<std::string, std::shared_ptr<Function>, std::less<>> kernels_;
};

Dim3 dimensions(int x, int y, int z) {
  if (x < 0 || y < 0 || z < 0) {
    fail(Status::InvalidValue, fmt::format("the size {}x{}x{} is negative", x, y, z));
  }
  return {static_cast<uint32_t>(x), static_cast<uint32_t>(y), static_cast<uint32_t>(z)};
}

/// Says so every time, since callers declare the function `void` and never see its result.
int reportFailure(const executive::Failure& failure) {
  const int code = static_cast<int>(failure.status);
  const char* cause = *failure.text != '\0' ? failure.text : executive::describeError(code);
  try {
    hydrazine::logError(
        fmt::format("ptx_run failed with CUDA error {}: {}", code, cause ? cause : ""));
  } catch (const std::bad_alloc&) {
    hydrazine::logError("ptx_run failed, and memory has run out");
  }
  return code;
}

}  // namespace

/// Runs the first kernel of `source` to its end. Returns 0 or a CUDA error code.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int ptx_run(const char* source, int count, void** values,
                                                      int blockX, int blockY, int blockZ, int gridX,
                                                      int gridY, int gridZ, int sharedBytes) {
  try {
    if (!source || count < 0 || (count > 0 && !values) || sharedBytes < 0) {
      fail(Status::InvalidValue, "a pointer is null or a count is negative");
    }
    // Never destroyed, like the devices that it uses.
    static auto* const runner = new KernelRunner;
    runner->run(source, {values, static_cast<size_t>(count)},
                {.grid = dimensions(gridX, gridY, gridZ),
                 .block = dimensions(blockX, blockY, blockZ),
                 .dynamicSharedBytes = static_cast<unsigned>(sharedBytes)});
    return 0;
  } catch (...) {
    return reportFailure(executive::currentFailure());
  }
}

}  // namespace ocelot::cuda
