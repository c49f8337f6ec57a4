#include "ocelot/api/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "ocelot/api/boundary.h"
#include "ocelot/api/modules.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/launch.h"
#include "ocelot/runtime/thread_state.h"

namespace ocelot {
namespace {

using api::fail;
using api::Status;
using executive::HostType;
using runtime::KernelSymbol;
using runtime::ThreadState;

/// `cudaErrorMissingConfiguration`, which the driver API lacks.
constexpr auto kMissingConfiguration = static_cast<Status>(52);
/// CUDA's limit on a kernel's parameters.
constexpr size_t kMostArgumentBytes = 32764;

/// A `cudaConfigureCall` that awaits its launch. They nest, since working out one kernel's
/// arguments may launch another.
struct ConfiguredCall {
  LaunchConfiguration configuration;
  std::vector<std::byte> arguments;
  ConfiguredCall* outer = nullptr;
};

/// A plain pointer, so that it lasts through the program's static destructors.
thread_local ConfiguredCall* latestCall = nullptr;

std::unique_ptr<ConfiguredCall> takeLatestCall() {
  return std::unique_ptr<ConfiguredCall>(std::exchange(latestCall, latestCall->outer));
}

runtime::LaunchShape shapeOf(const LaunchConfiguration& configuration) {
  const auto& [grid, block, sharedBytes, stream] = configuration;
  return {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, {}, sharedBytes};
}

runtime::Handle streamOf(const LaunchConfiguration& configuration) {
  return reinterpret_cast<runtime::Handle>(configuration.stream);
}

void checkArguments(const KernelSymbol& kernel, std::span<const KernelArgument> arguments) {
  const auto code = kernel.program()->code();
  const auto& function = *std::ranges::find(code->functions, kernel.name(), &ir::Function::name);
  if (arguments.size() != function.parameters.size()) {
    fail(Status::InvalidValue, fmt::format("the arguments of {} number {}, not {}", kernel.name(),
                                           function.parameters.size(), arguments.size()));
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const HostType declared = HostType::declared(function, function.parameters[i]);
    if (!declared.fits(arguments[i].type)) {
      fail(Status::InvalidValue,
           fmt::format("argument {} of {} must be {}, not {}", i, kernel.name(), declared.text(),
                       arguments[i].type.text()));
    }
  }
}

/// As a CUDA call does, makes a failure the thread's last error.
template <typename Body>
int statusOf(const Body& body) noexcept {
  try {
    body();
    return 0;
  } catch (const runtime::StatusError& error) {
    return static_cast<int>(ThreadState::get().lastError = error.status());
  } catch (const std::bad_alloc&) {
    return static_cast<int>(Status::OutOfMemory);
  }
}

}  // namespace

void launchWithArguments(const std::string& module, const std::string& kernel,
                         const LaunchConfiguration& configuration,
                         std::span<const KernelArgument> arguments) {
  const auto body = [&] {
    runtime::bindRuntimeContext();
    const auto symbol = api::findKernel(module, kernel);
    checkArguments(*symbol, arguments);
    std::vector<void*> values;
    for (const KernelArgument& argument : arguments) {
      values.push_back(const_cast<void*>(argument.value));
    }
    runtime::launch(symbol->handle(), shapeOf(configuration), values.data(),
                    streamOf(configuration));
  };
  api::deviceCall(body, "launch");
}

void launch(const std::string& module, const std::string& kernel) {
  api::deviceCall([&] {
    if (!latestCall) {
      fail(kMissingConfiguration, "no cudaConfigureCall has come before the launch of " + kernel);
    }
    const auto call = takeLatestCall();
    const auto context = runtime::bindRuntimeContext();
    const auto symbol = api::findKernel(module, kernel);
    const size_t needed = context->functionOf(*symbol)->info().resources.parameterBytes;
    if (call->arguments.size() != needed) {
      fail(Status::InvalidValue, fmt::format("{} takes {} bytes of arguments, not {}", kernel,
                                             needed, call->arguments.size()));
    }
    runtime::launch(symbol->handle(), shapeOf(call->configuration), call->arguments,
                    streamOf(call->configuration));
  });
}

int configureCall(const LaunchConfiguration& configuration) noexcept {
  return statusOf([&] { latestCall = new ConfiguredCall{configuration, {}, latestCall}; });
}

int setupArgument(const void* argument, size_t bytes, size_t offset) noexcept {
  return statusOf([&] {
    runtime::require(latestCall != nullptr, kMissingConfiguration);
    runtime::require(argument && bytes != 0 && bytes <= kMostArgumentBytes &&
                     offset <= kMostArgumentBytes - bytes);
    std::vector<std::byte>& arguments = latestCall->arguments;
    arguments.resize(std::max(arguments.size(), offset + bytes));
    std::memcpy(arguments.data() + offset, argument, bytes);
  });
}

void api::forgetConfiguredCalls() {
  while (latestCall) takeLatestCall();
}

}  // namespace ocelot
