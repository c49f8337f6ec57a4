#include "ocelot/executive/device_services.h"
#include "ocelot/executive/services/device_runtime/call.h"
#include "ocelot/trace/observer.h"

namespace ocelot::executive {
namespace {

/// `cudaMemcpyDeviceToDevice` and `cudaMemcpyDefault`.
constexpr uint32_t kDeviceToDevice = 3;
constexpr uint32_t kAnyDirection = 4;

/// `cudaPitchedPtr`
struct PitchedPointer {
  uint64_t address;
  uint64_t pitch;
  uint64_t width;
  uint64_t height;
};

/// `cudaMemcpy3DParms`
struct BoxCopy {
  struct Side {
    uint64_t array;
    uint64_t x, y, z;
    PitchedPointer pointer;
  };
  Side source;
  Side destination;
  Extent extent;
  uint32_t direction;
};

/// Fails unless the whole box is global memory that kernels may use.
void checkRegion(const RuntimeCall& call, const Region& region, const Extent& extent,
                 bool written) {
  using Wide = unsigned __int128;
  if (extent.height > 1 && region.pitch < extent.width) fail(Status::InvalidPitch);
  const Wide rows = Wide{extent.height - 1} * region.pitch;
  const Wide slices = Wide{extent.depth - 1} * region.slicePitch;
  require(rows <= UINT64_MAX && slices <= UINT64_MAX);
  require(extent.depth == 1 || region.slicePitch >= rows + extent.width);
  const Wide end = rows + slices + region.address + extent.width;
  for (uint64_t address = region.address; address < end;) {
    const AccessibleRange range = call.launch().services->accessibleRange(address);
    if (!range.contains(address) || (written && !range.writable)) {
      fail(Status::InvalidValue, "the range is not all global memory that kernels may use");
    }
    address = range.begin + range.bytes;
  }
}

void copy(const RuntimeCall& call, CopyCommand command, uint32_t direction, uint64_t stream) {
  require(direction == kDeviceToDevice || direction == kAnyDirection, Status::InvalidCopyDirection);
  if (command.extent.empty()) return;
  checkRegion(call, command.destination, command.extent, true);
  checkRegion(call, command.source, command.extent, false);
  call.enqueue(stream, std::move(command));
}

void fill(const RuntimeCall& call, FillCommand command, uint64_t stream) {
  if (command.extent.empty()) return;
  checkRegion(call, command.destination, command.extent, true);
  call.enqueue(stream, std::move(command));
}

Region regionOf(const PitchedPointer& pointer) {
  return {pointer.address, pointer.pitch, pointer.pitch * pointer.height};
}

Region regionOf(const BoxCopy::Side& side) {
  if (side.array != 0) fail(Status::InvalidValue, "kernels cannot copy CUDA arrays");
  Region region = regionOf(side.pointer);
  region.address += side.x + side.y * region.pitch + side.z * region.slicePitch;
  return region;
}

/// (destination, source, bytes, direction, stream)
void copy1D(const RuntimeCall& call) {
  copy(call, {{call[0]}, {call[1]}, {call[2]}}, call[3], call[4]);
}

/// (destination, pitch, source, pitch, width, height, direction, stream)
void copy2D(const RuntimeCall& call) {
  copy(call, {{call[0], call[1]}, {call[2], call[3]}, {call[4], call[5]}}, call[6], call[7]);
}

/// (parameters, stream)
void copy3D(const RuntimeCall& call) {
  const auto box = call.load<BoxCopy>(0);
  copy(call, {regionOf(box.destination), regionOf(box.source), box.extent}, box.direction, call[1]);
}

/// (destination, value, bytes, stream)
void fill1D(const RuntimeCall& call) { fill(call, {{call[0]}, {call[2]}, call[1]}, call[3]); }

/// (destination, pitch, value, width, height, stream)
void fill2D(const RuntimeCall& call) {
  fill(call, {{call[0], call[1]}, {call[3], call[4]}, call[2]}, call[5]);
}

/// (destination, value, extent, stream)
void fill3D(const RuntimeCall& call) {
  fill(call, {regionOf(call.structure<PitchedPointer>(0)), call.structure<Extent>(2), call[1]},
       call[3]);
}

/// (result, bytes). It shares the heap of `malloc`.
void allocate(const RuntimeCall& call) {
  call.store<uint64_t>(0, 0);
  const uint64_t bytes = call[1];
  if (bytes == 0) return;
  const uint64_t address = call.launch().services->heap().allocate(bytes);
  require(address != 0, Status::OutOfMemory);
  trace::notify(call.launch().observers, &trace::Observer::allocated,
                trace::AllocationEvent{address, bytes, trace::MemoryKind::Heap});
  call.store(0, address);
}

void release(const RuntimeCall& call) {
  const uint64_t address = call[0];
  if (address == 0) return;
  const auto bytes = call.launch().services->heap().release(address);
  if (!bytes) fail(Status::InvalidValue, "the address is not a live allocation made by a kernel");
  trace::notify(call.launch().observers, &trace::Observer::freed,
                trace::AllocationEvent{address, *bytes, trace::MemoryKind::Heap});
}

constexpr RuntimeFunction kFunctions[] = {
    {"MemcpyAsync", copy1D}, {"Memcpy2DAsync", copy2D}, {"Memcpy3DAsync", copy3D},
    {"MemsetAsync", fill1D}, {"Memset2DAsync", fill2D}, {"Memset3DAsync", fill3D},
    {"Malloc", allocate},    {"Free", release},
};

}  // namespace

std::span<const RuntimeFunction> memoryFunctions() { return kFunctions; }

}  // namespace ocelot::executive
