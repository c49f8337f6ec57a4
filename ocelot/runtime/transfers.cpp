#include "ocelot/runtime/transfers.h"

#include <fmt/core.h>

#include "ocelot/executive/address_map.h"
#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/platform.h"

namespace ocelot::runtime {
namespace {

using executive::Region;

/// `base + count * stride`, unless that overflows.
uint64_t stepped(uint64_t base, uint64_t count, uint64_t stride) {
  uint64_t result = 0;
  require(!__builtin_mul_overflow(count, stride, &result) &&
          !__builtin_add_overflow(base, result, &result));
  return result;
}

void checkPitches(const Place& place, const Extent& extent) {
  const bool hasSlices = extent.depth > 1 || place.z != 0;
  if (hasSlices || extent.height > 1 || place.y != 0) {
    require(stepped(place.x, extent.width, 1) <= place.pitch, Status::InvalidPitch);
  }
  if (hasSlices) {
    require(stepped(place.y, extent.height, 1) <= place.rows, Status::InvalidPitch);
  }
}

void checkPageable(const Place& place, uint64_t address) {
  constexpr uint64_t kNullPageBytes = 4096;
  const bool isHostAddress =
      place.base >= kNullPageBytes && address - executive::kDeviceBase >= executive::kDeviceBytes;
  if (!isHostAddress || (place.mustBeKnown && !Platform::get().configuration().hostPointers)) {
    fail(Status::InvalidValue,
         fmt::format("a copy or fill uses {:#x}, which is not in any allocation", address));
  }
}

/// Only mappings join up.
void checkCovered(std::shared_ptr<Allocation> allocation, uint64_t address, uint64_t end,
                  bool written) {
  while (true) {
    require(allocation->protection >= (written ? Protection::ReadWrite : Protection::Read));
    const uint64_t limit = allocation->address() + allocation->bytes;
    if (end <= limit) {
      return;
    }
    auto next = Allocations::instance().find(limit);
    if (!next || next->kind() != MemoryKind::Mapped) {
      fail(Status::InvalidValue,
           fmt::format("a copy or fill at {:#x} goes {} bytes past the end of an allocation of {}",
                       address, end - limit, allocation->bytes));
    }
    allocation = std::move(next);
  }
}

bool isDeviceOnly(const Region& region) {
  const MemoryKind kind = region.memory ? region.memory->kind() : MemoryKind::Registered;
  return kind == MemoryKind::Device || kind == MemoryKind::Variable || kind == MemoryKind::Mapped;
}

/// A synchronous call that involves no memory of the host's need not wait.
Completion completionFor(Timing timing, bool deviceOnly) {
  if (timing == Timing::Asynchronous) {
    return Completion::Queued;
  }
  return deviceOnly ? Completion::Prompt : Completion::Ended;
}

}  // namespace

Region locate(const Place& place, const Extent& extent, bool written) {
  checkPitches(place, extent);
  const uint64_t slicePitch = stepped(0, place.rows, place.pitch);
  const auto offset = [&](uint64_t from, uint64_t x, uint64_t y, uint64_t z) {
    return stepped(stepped(stepped(from, x, 1), y, place.pitch), z, slicePitch);
  };
  const uint64_t address = offset(place.base, place.x, place.y, place.z);
  const uint64_t end = offset(address, extent.width, extent.height - 1, extent.depth - 1);
  const auto allocation = Allocations::instance().find(address);
  if (!allocation) {
    checkPageable(place, address);
    return {address, place.pitch, slicePitch};
  }
  checkCovered(allocation, address, end, written);
  return {address, place.pitch, slicePitch, allocation->memory};
}

executive::CopyCommand makeCopy(const Place& destination, const Place& source,
                                const Extent& extent) {
  for (const Place* place : {&destination, &source}) {
    checkPitches(*place, extent);
    require(place->pitch == 0 || extent.width <= place->pitch);
  }
  return {locate(destination, extent, true), locate(source, extent, false), extent};
}

executive::FillCommand makeFill(Place destination, const Extent& extent, uint64_t value,
                                unsigned valueBytes) {
  require((extent.height == 1 && extent.depth == 1) || extent.width <= destination.pitch);
  require(destination.base % valueBytes == 0 && destination.pitch % valueBytes == 0);
  destination.mustBeKnown = true;
  return {locate(destination, extent, true), extent, value, valueBytes};
}

void transfer(Stream& stream, executive::CopyCommand command, Timing timing) {
  const bool deviceOnly = isDeviceOnly(command.destination) && isDeviceOnly(command.source);
  stream.enqueue(std::move(command), completionFor(timing, deviceOnly));
}

void transfer(Stream& stream, executive::FillCommand command, Timing timing) {
  const bool deviceOnly = isDeviceOnly(command.destination);
  stream.enqueue(std::move(command), completionFor(timing, deviceOnly));
}

void copy(const Place& destination, const Place& source, const Extent& extent, Handle stream,
          Timing timing) {
  const auto target = Stream::resolve(stream);
  if (!extent.empty()) {
    transfer(*target, makeCopy(destination, source, extent), timing);
  }
}

void fill(const Place& destination, const Extent& extent, uint64_t value, unsigned valueBytes,
          Handle stream, Timing timing) {
  const auto target = Stream::resolve(stream);
  if (!extent.empty()) {
    transfer(*target, makeFill(destination, extent, value, valueBytes), timing);
  }
}

}  // namespace ocelot::runtime
