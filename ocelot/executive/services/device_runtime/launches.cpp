#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "ocelot/executive/occupancy.h"
#include "ocelot/executive/services/device_runtime/call.h"
#include "ocelot/trace/observer.h"

namespace ocelot::executive {
namespace {

using HandleKind = DeviceRuntime::HandleKind;
using QueueKind = trace::QueueEvent::Kind;

constexpr uint64_t kParameterAlignment = 64;
constexpr uint64_t kMaxClusterBlocks = 8;

Dim3 toDim3(const ir::Tuning::Shape& shape) { return {shape[0], shape[1], shape[2]}; }

/// `firstLimit` is followed by the attributes for y and z.
bool fits(Dim3 size, const DeviceProperties& device, DeviceAttribute firstLimit) {
  const int* limits = &device.attributes[static_cast<size_t>(firstLimit)];
  const auto within = [](uint32_t value, int64_t limit) { return value != 0 && value <= limit; };
  return within(size.x, limits[0]) && within(size.y, limits[1]) && within(size.z, limits[2]);
}

void checkShape(const FunctionInfo& kernel, const LaunchShape& shape,
                const DeviceProperties& device) {
  const auto check = [&](bool sound, const char* cause, Status status) {
    if (!sound) fail(status, fmt::format("cannot launch {}: {}", kernel.name, cause));
  };
  constexpr Status kInvalid = Status::InvalidConfiguration;
  const auto& required = kernel.tuning.requiredThreads;
  check(fits(shape.grid, device, DeviceAttribute::MaxGridDimX), "its grid is empty or too large",
        kInvalid);
  check(fits(shape.block, device, DeviceAttribute::MaxBlockDimX) &&
            shape.block.count() <= maxThreadsPerBlock(kernel, device),
        "its block is empty or too large", kInvalid);
  check(!required || toDim3(*required) == shape.block, "it requires another block", kInvalid);
  check(shape.dynamicSharedBytes <= maxDynamicSharedBytes(kernel, device),
        "it asks for too much shared memory", kInvalid);

  const Dim3 cluster = shape.cluster.value_or(Dim3{});
  check((shape.cluster || !kernel.tuning.explicitCluster) && cluster.count() != 0 &&
            cluster.count() <= kMaxClusterBlocks && shape.grid.x % cluster.x == 0 &&
            shape.grid.y % cluster.y == 0 && shape.grid.z % cluster.z == 0,
        "its grid does not divide into the clusters that it requires", Status::InvalidClusterSize);
}

/// `first` is the index of the grid's size; the block's and the shared bytes follow it.
LaunchCommand describeLaunch(const RuntimeCall& call, unsigned first) {
  LaunchCommand launch{.function = kernelArgument(call, 0),
                       .shape = {.grid = call.structure<Dim3>(first),
                                 .block = call.structure<Dim3>(first + 1),
                                 .dynamicSharedBytes = call[first + 2]}};
  if (const auto& cluster = launch.function->info().tuning.requiredCluster) {
    launch.shape.cluster = toDim3(*cluster);
  }
  return launch;
}

void returnBuffer(const RuntimeCall& call, DeviceRuntime::ParameterBuffer buffer) {
  buffer.bytes = std::max<uint64_t>(buffer.bytes, 1);
  const uint64_t address = call.runtime().scratch().allocate(buffer.bytes, kParameterAlignment);
  if (address == 0) fail(Status::OutOfMemory, "there is no room for another parameter buffer");
  trace::notify(call.launch().observers, &trace::Observer::allocated,
                trace::AllocationEvent{address, buffer.bytes, trace::MemoryKind::Heap});
  call.grid().addBuffer(address, std::move(buffer));
  call.setResult(address);
}

/// Frees a parameter buffer. Returns its launch, with the buffer's bytes as the parameters.
LaunchCommand consumeBuffer(const RuntimeCall& call, uint64_t address) {
  auto [bytes, launch] = call.grid().takeBuffer(address);
  const auto* start = reinterpret_cast<const std::byte*>(address);
  launch.parameters.assign(start, start + bytes);
  trace::notify(call.launch().observers, &trace::Observer::freed,
                trace::AllocationEvent{address, bytes, trace::MemoryKind::Heap});
  call.runtime().scratch().release(address);
  return std::move(launch);
}

void submit(const RuntimeCall& call, LaunchCommand launch, uint64_t stream) {
  if (!launch.function) fail(Status::InvalidValue, "the parameter buffer names no kernel");
  const FunctionInfo& kernel = launch.function->info();
  checkShape(kernel, launch.shape, call.runtime().host().properties());
  if (launch.parameters.size() < kernel.resources.parameterBytes) {
    fail(Status::InvalidValue, "the parameter buffer is too small for " + kernel.name);
  }
  launch.parameters.resize(kernel.resources.parameterBytes);
  call.enqueue(stream, std::move(launch));
}

/// (alignment, bytes)
void getParameterBuffer(const RuntimeCall& call) { returnBuffer(call, {.bytes = call[1]}); }

/// (kernel, buffer, grid, block, shared bytes, stream)
void launchDevice(const RuntimeCall& call) {
  LaunchCommand launch = describeLaunch(call, 2);
  if (call[1] != 0) launch.parameters = consumeBuffer(call, call[1]).parameters;
  submit(call, std::move(launch), call[5]);
}

/// (kernel, grid, block, shared bytes)
void getParameterBufferV2(const RuntimeCall& call) {
  LaunchCommand launch = describeLaunch(call, 1);
  returnBuffer(call, {launch.function->info().resources.parameterBytes, launch});
}

/// (buffer, stream)
void launchDeviceV2(const RuntimeCall& call) {
  submit(call, consumeBuffer(call, call[0]), call[1]);
}

template <HandleKind Kind>
void create(const RuntimeCall& call) {
  call.store(0, call.grid().create(Kind));
}

template <HandleKind Kind>
void destroy(const RuntimeCall& call) {
  call.grid().destroy(Kind, call[0]);
}

/// Work runs in the order in which it was queued, so what an event would order is in order already.
template <QueueKind Kind, unsigned Event, unsigned Stream>
void useEvent(const RuntimeCall& call) {
  call.grid().checkEvent(call[Event]);
  call.grid().checkStream(call[Stream]);
  call.announce(Kind, call[Stream], call[Event]);
}

void synchronise(const RuntimeCall& call) {
  if (!call.runtime().runQueued(call.launch().gridId)) {
    fail(Status::SyncDepthExceeded, "too many parents are waiting for their children");
  }
}

constexpr RuntimeFunction kFunctions[] = {
    {"GetParameterBuffer", getParameterBuffer, true},
    {"GetParameterBufferV2", getParameterBufferV2, true},
    {"LaunchDevice", launchDevice},
    {"LaunchDeviceV2", launchDeviceV2},
    {"StreamCreateWithFlags", create<HandleKind::Stream>},
    {"StreamDestroy", destroy<HandleKind::Stream>},
    {"StreamWaitEvent", useEvent<QueueKind::AwaitEvent, 1, 0>},
    {"EventCreateWithFlags", create<HandleKind::Event>},
    {"EventDestroy", destroy<HandleKind::Event>},
    {"EventRecord", useEvent<QueueKind::RecordEvent, 0, 1>},
    {"EventRecordWithFlags", useEvent<QueueKind::RecordEvent, 0, 1>},
    {"DeviceSynchronize", synchronise},
};

}  // namespace

std::span<const RuntimeFunction> launchFunctions() { return kFunctions; }

}  // namespace ocelot::executive
