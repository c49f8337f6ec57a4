#include "ocelot/executive/services/device_runtime/call.h"

#include <fmt/core.h>

#include <algorithm>

#include "hydrazine/bits.h"
#include "hydrazine/log.h"
#include "ocelot/analysis/call_graph.h"
#include "ocelot/executive/launch_event.h"
#include "ocelot/executive/services/accessor.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"
#include "ocelot/trace/observer.h"

namespace ocelot::executive {
namespace {

void invoke(const Invocation& invocation, uint64_t detail) {
  const auto& callee = *reinterpret_cast<const RuntimeFunction*>(detail);
  const Launch& launch = *invocation.group->block->launch;
  DeviceRuntime* runtime = launch.services->deviceRuntime();
  if (runtime == nullptr) {
    throw Fault(FaultKind::Unsupported,
                fmt::format("kernels cannot call cuda{} here", callee.name));
  }
  for (const unsigned lane : hydrazine::SetBits{invocation.mask}) {
    const RuntimeCall call(invocation, lane, *runtime);
    try {
      call.setResult(0);
      callee.function(call);
    } catch (const StatusError& error) {
      // Few kernels check, and the host is never told.
      if (*error.what() != '\0') {
        hydrazine::logErrorOnce(fmt::format("kernel {}: cuda{}: {}", launch.kernel->displayName(),
                                            callee.name, error.what()));
      }
      call.grid().setLastError(call.thread(), error.status());
      call.setResult(callee.returnsPointer ? 0 : static_cast<uint64_t>(error.status()));
    }
  }
}

}  // namespace

uint64_t RuntimeCall::thread() const {
  const Block& block = *invocation_.group->block;
  return block.grid.indexOf(block.index) * block.shape.count() + invocation_.group->firstThread +
         lane_;
}

uint64_t RuntimeCall::operator[](unsigned index) const {
  return callArgument(invocation_, index, lane_);
}

void RuntimeCall::enqueue(uint64_t stream, Command command) const {
  announce(trace::QueueEvent::Kind::Work, stream, grid().enqueue(stream, std::move(command)));
}

void RuntimeCall::announce(trace::QueueEvent::Kind kind, uint64_t stream, uint64_t index) const {
  const Group& group = *invocation_.group;
  trace::notify(launch().observers, &trace::Observer::queued,
                trace::QueueEvent{kind, coordinatesOf(group.block->index),
                                  group.firstThread + lane_, stream, index});
}

void RuntimeCall::setResult(uint64_t value) const { setCallResult(invocation_, lane_, value); }

void RuntimeCall::readArgument(unsigned index, void* value, uint32_t bytes) const {
  const auto arguments = invocation_.instruction->at(analysis::kCallArguments);
  if (index >= arguments.size() || arguments[index].id != bytes) {
    throwFault(FaultKind::IllegalInstruction, *invocation_.group, lane_,
               fmt::format("does not pass {} bytes as argument {}", bytes, index + 1));
  }
  Accessor(invocation_.unwatched(), ir::Space::Local, AccessKind::Read)
      .locate(lane_, invocation_.frameBase + arguments[index].value, bytes, 1)
      .read(value, bytes);
}

void RuntimeCall::read(uint64_t address, void* value, uint32_t bytes, uint32_t alignment) const {
  require(address != 0);
  Accessor(invocation_, ir::Space::Generic, AccessKind::Read)
      .locate(lane_, address, bytes, alignment)
      .read(value, bytes);
}

void RuntimeCall::write(uint64_t address, const void* value, uint32_t bytes,
                        uint32_t alignment) const {
  require(address != 0);
  Accessor(invocation_, ir::Space::Generic, AccessKind::Write)
      .locate(lane_, address, bytes, alignment)
      .write(value, bytes);
}

std::shared_ptr<const DeviceFunction> kernelArgument(const RuntimeCall& call, unsigned index) {
  auto function = call.runtime().host().functionAt(call[index]);
  if (!function) fail(Status::InvalidDeviceFunction, "the address is not that of a kernel");
  return function;
}

std::optional<Service> findDeviceRuntimeService(std::string_view name) {
  if (name == "__cudaDeviceSynchronizeDeprecationAvoidance") name = "cudaDeviceSynchronize";
  const std::string_view prefix = name.starts_with("cuda") ? "cuda" : "__cudaCDP2";
  if (!name.starts_with(prefix)) return std::nullopt;
  name.remove_prefix(prefix.size());
  if (constexpr std::string_view kPerThread = "_ptsz"; name.ends_with(kPerThread)) {
    name.remove_suffix(kPerThread.size());
  }
  for (const auto functions : {launchFunctions(), memoryFunctions(), queryFunctions()}) {
    const auto found = std::ranges::find(functions, name, &RuntimeFunction::name);
    if (found != functions.end()) return Service{invoke, reinterpret_cast<uint64_t>(&*found)};
  }
  return std::nullopt;
}

}  // namespace ocelot::executive
