#include <fmt/core.h>

#include <bit>
#include <cstdio>

#include "hydrazine/bits.h"
#include "ocelot/executive/device_heap.h"
#include "ocelot/executive/device_services.h"
#include "ocelot/executive/printf_buffer.h"
#include "ocelot/executive/services/accessor.h"
#include "ocelot/executive/services/device_printf.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"
#include "ocelot/trace/observer.h"

namespace ocelot::executive {
namespace {

using hydrazine::SetBits;

const Launch& launchOf(const Invocation& invocation) { return *invocation.group->block->launch; }

/// `int vprintf(const char* format, void* arguments)`
void print(const Invocation& invocation, uint64_t /*detail*/) {
  for (const unsigned lane : SetBits{invocation.mask}) {
    const uint64_t format = callArgument(invocation, 0, lane);
    if (format == 0) {
      setCallResult(invocation, lane, -1);
      continue;
    }
    const auto [text, arguments] =
        formatDeviceText(invocation, lane, format, callArgument(invocation, 1, lane));
    launchOf(invocation).services->printfBuffer().append(text);
    setCallResult(invocation, lane, arguments);
  }
}

/// `void __assertfail(const char* condition, const char* file, unsigned line,
///                    const char* function, size_t characterSize)`
void failAssertion(const Invocation& invocation, uint64_t /*detail*/) {
  const auto string = [&](unsigned index, unsigned lane) {
    const uint64_t address = callArgument(invocation, index, lane);
    return address == 0 ? "" : readString(invocation, lane, address);
  };
  const Dim3 block = invocation.group->block->index;
  std::string report;
  for (const unsigned lane : SetBits{invocation.mask}) {
    const Dim3 thread = threadIndex(*invocation.group, lane);
    report +=
        fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                    string(1, lane), callArgument(invocation, 2, lane), string(3, lane), block.x,
                    block.y, block.z, thread.x, thread.y, thread.z, string(0, lane));
  }
  static_cast<void>(std::fputs(report.c_str(), stderr));
  const unsigned first = std::countr_zero(invocation.mask);
  throwFault(FaultKind::Assert, *invocation.group, first,
             fmt::format("fails the assertion `{}`", string(0, first)));
}

/// `void* malloc(size_t bytes)`, or with a second argument for the alignment.
void allocate(const Invocation& invocation, uint64_t takesAlignment) {
  const Launch& launch = launchOf(invocation);
  for (const unsigned lane : SetBits{invocation.mask}) {
    const uint64_t bytes = callArgument(invocation, 0, lane);
    const uint64_t alignment =
        takesAlignment != 0 ? callArgument(invocation, 1, lane) : DeviceHeap::kAlignment;
    const uint64_t address =
        std::has_single_bit(alignment) ? launch.services->heap().allocate(bytes, alignment) : 0;
    if (address != 0) {
      trace::notify(launch.observers, &trace::Observer::allocated,
                    trace::AllocationEvent{address, bytes, trace::MemoryKind::Heap});
    }
    setCallResult(invocation, lane, address);
  }
}

/// `void free(void* address)`
void release(const Invocation& invocation, uint64_t /*detail*/) {
  const Launch& launch = launchOf(invocation);
  for (const unsigned lane : SetBits{invocation.mask}) {
    const uint64_t address = callArgument(invocation, 0, lane);
    if (address == 0) {
      continue;
    }
    const auto bytes = launch.services->heap().release(address);
    if (!bytes) {
      throwFault(
          FaultKind::Trap, *invocation.group, lane,
          fmt::format("frees {:#x}, which is not a live block from a kernel's malloc", address));
    }
    trace::notify(launch.observers, &trace::Observer::freed,
                  trace::AllocationEvent{address, *bytes, trace::MemoryKind::Heap});
  }
}

/// `void cudaGraphSetConditional(uint64_t handle, unsigned value)`. A handle is the address of the
/// word that its node reads.
void setConditional(const Invocation& invocation, uint64_t /*detail*/) {
  Accessor accessor(invocation, ir::Space::Global, AccessKind::Write);
  for (const unsigned lane : SetBits{invocation.mask}) {
    const auto value = static_cast<uint32_t>(callArgument(invocation, 1, lane));
    accessor.locate(lane, callArgument(invocation, 0, lane), sizeof value)
        .write(&value, sizeof value);
  }
}

}  // namespace

std::optional<Service> findSystemCallService(std::string_view name) {
  static constexpr std::pair<std::string_view, Service> kCalls[] = {
      {"vprintf", {print}},
      {"__assertfail", {failAssertion}},
      {"malloc", {allocate, 0}},
      {"__cuda_syscall_aligned_malloc", {allocate, 1}},
      {"__nv_aligned_device_malloc", {allocate, 1}},
      {"free", {release}},
      {"cudaGraphSetConditional", {setConditional}},
  };
  for (const auto& [known, service] : kCalls) {
    if (known == name) {
      return service;
    }
  }
  return std::nullopt;
}

}  // namespace ocelot::executive
