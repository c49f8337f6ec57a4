#include "ocelot/tools/ptx/launch/execute.h"

#include <fmt/core.h>

#include <cstring>

#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/launch.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/runtime/program.h"
#include "ocelot/runtime/thread_state.h"
#include "ocelot/runtime/transfers.h"

namespace ocelot::tools::ptx {
namespace {

void copyBytes(uint64_t to, uint64_t from, uint64_t bytes) {
  runtime::copy({.base = to}, {.base = from}, {bytes, 1, 1});
}

uint64_t hostAddress(const std::string& bytes) { return reinterpret_cast<uint64_t>(bytes.data()); }

/// The device's side of a launch's buffers. It frees them, so that `--check leak` finds none.
class DeviceBuffers {
 public:
  explicit DeviceBuffers(runtime::Module& module) : module_(module) {}
  DeviceBuffers(const DeviceBuffers&) = delete;

  ~DeviceBuffers() {
    try {
      for (const uint64_t address : allocations_) {
        runtime::release(module_.context(), address, {runtime::MemoryKind::Device});
      }
    } catch (const hydrazine::Error&) {
      // After a fault, which has been reported, nothing can be freed.
    }
  }

  void add(const Buffer& buffer) {
    const std::string& bytes = buffer.array.bytes;
    if (buffer.variable.empty()) {
      addresses_.push_back(
          runtime::allocate(module_.context(), runtime::MemoryKind::Device, bytes.size()));
      if (addresses_.back() != 0) allocations_.push_back(addresses_.back());
    } else {
      addresses_.push_back(addressOf(buffer.variable));
    }
    if (buffer.isCopiedIn) copyBytes(addresses_.back(), hostAddress(bytes), bytes.size());
  }

  uint64_t addressOf(size_t buffer) const { return addresses_[buffer]; }

  uint64_t addressOf(const std::string& variable) const {
    const executive::Memory* memory = module_.findVariable(variable);
    if (!memory) throw hydrazine::Error("the variable " + variable + " is not defined");
    return memory->address();
  }

  void fillPointers(Value& value) const {
    for (const auto [at, buffer] : value.pointers) {
      uint64_t address = 0;
      std::memcpy(&address, &value.bytes[at], sizeof address);
      address += addresses_[buffer];
      std::memcpy(&value.bytes[at], &address, sizeof address);
    }
  }

 private:
  runtime::Module& module_;
  std::vector<uint64_t> addresses_;
  std::vector<uint64_t> allocations_;
};

/// Opts in to large shared memory and clusters, as the host code would.
void allowShape(runtime::Function& function, const executive::LaunchShape& shape) {
  const int wanted = static_cast<int>(shape.dynamicSharedBytes);
  if (wanted > function.options().maxDynamicSharedBytes) {
    const int most =
        function.deviceProperties()[executive::DeviceAttribute::MaxSharedMemoryPerBlockOptin] -
        static_cast<int>(function.info().resources.staticSharedBytes);
    if (wanted > most) {
      throw hydrazine::Error(
          fmt::format("{} bytes of dynamic shared memory exceed the {} that this kernel can have",
                      wanted, most));
    }
    function.setAttribute(runtime::FunctionAttribute::MaxDynamicSharedBytes, wanted);
  }
  if (runtime::clusterOf(function, shape))
    function.setAttribute(runtime::FunctionAttribute::NonPortableClusters, 1);
}

}  // namespace

void execute(ir::Module module, const std::string& kernel, Launch& launch) try {
  runtime::Platform::initialise();
  const std::shared_ptr<runtime::Context> context = runtime::bindRuntimeContext();
  const auto loaded = context->moduleOf(std::make_shared<runtime::Program>(std::move(module)));
  const std::shared_ptr<runtime::Function> function = loaded->findFunction(kernel);
  runtime::require(function != nullptr, runtime::Status::NotFound);
  allowShape(*function, launch.shape);

  DeviceBuffers buffers(*loaded);
  for (const Buffer& buffer : launch.buffers) buffers.add(buffer);
  for (auto& [variable, value] : launch.structures) {
    buffers.fillPointers(value);
    copyBytes(buffers.addressOf(variable), hostAddress(value.bytes), value.bytes.size());
  }
  std::vector<void*> arguments;
  for (Value& value : launch.arguments) {
    buffers.fillPointers(value);
    arguments.push_back(value.bytes.data());
  }

  runtime::launch(function->handle(), launch.shape, arguments.data(), 0);
  context->synchronize();
  context->checkUsable();
  for (size_t i = 0; i < launch.buffers.size(); ++i) {
    Buffer& buffer = launch.buffers[i];
    if (!buffer.isPrinted && buffer.savePath.empty()) continue;
    copyBytes(hostAddress(buffer.array.bytes), buffers.addressOf(i), buffer.array.bytes.size());
  }
} catch (const executive::StatusError& error) {
  if (*error.what() != '\0') throw;
  const int code = static_cast<int>(error.status());
  const char* text = executive::describeError(code);
  throw hydrazine::Error(
      fmt::format("the launch failed with CUDA error {}: {}", code, text ? text : "unknown error"));
}

}  // namespace ocelot::tools::ptx
