#include "ocelot/devices/nvidia/transfers.h"

#include <algorithm>

#include "ocelot/devices/nvidia/array.h"

namespace ocelot::nvidia {
namespace {

using executive::Extent;
using executive::Region;

constexpr const char* kCopying = "copy memory";

/// One end of a copy.
struct End {
  explicit End(const Region& region)
      : address(region.address),
        pitch(region.pitch),
        slicePitch(region.slicePitch),
        isKnown(isKnownToDriver(region)),
        isRemote(region.memory && region.memory->remoteDevice()),
        array(dynamic_cast<const GpuArray*>(region.memory.get())) {}

  /// Whether the driver can take a box from here as one.
  bool holds(const Extent& box, uint64_t greatestPitch) const {
    if (!array) return pitch <= greatestPitch || (box.height == 1 && box.depth == 1);
    const GpuArray::Position at = array->locate(address);
    const semantics::Image& image = *at.image;
    return at.x + box.width <= image.pitch &&
           (box.height == 1 || (pitch == image.pitch && at.y + box.height <= image.height)) &&
           (box.depth == 1 || slicePitch == image.pitch * image.height);
  }

  uint64_t address;
  uint64_t pitch;
  uint64_t slicePitch;
  bool isKnown;
  bool isRemote;
  const GpuArray* array;
};

/// The fields that `CUDA_MEMCPY3D` has for each end.
struct Side {
  Side(const End& end, const Extent& box) {
    if (end.array) {
      at = end.array->locate(end.address);
      return;
    }
    type = end.isKnown ? CU_MEMORYTYPE_UNIFIED : CU_MEMORYTYPE_HOST;
    address = end.address;
    pitch = box.height == 1 && box.depth == 1 ? box.width : end.pitch;
    rows = box.depth == 1 ? box.height : end.slicePitch / pitch;
  }

  void* host() const {
    return type == CU_MEMORYTYPE_HOST ? reinterpret_cast<void*>(address) : nullptr;
  }
  CUdeviceptr device() const { return type == CU_MEMORYTYPE_UNIFIED ? address : 0; }

  CUmemorytype type = CU_MEMORYTYPE_ARRAY;
  GpuArray::Position at;
  uint64_t address = 0;
  uint64_t pitch = 0;
  uint64_t rows = 0;
};

/// Where an end is pageable, saying so spares the driver a search for it.
CUresult copyRange(const End& to, const End& from, uint64_t bytes, CUstream stream) {
  const auto pointer = [](const End& end) { return reinterpret_cast<void*>(end.address); };
  if (to.isRemote && !from.isKnown)
    return driver.MemcpyHtoDAsync(to.address, pointer(from), bytes, stream);
  if (from.isRemote && !to.isKnown)
    return driver.MemcpyDtoHAsync(pointer(to), from.address, bytes, stream);
  return driver.MemcpyAsync(to.address, from.address, bytes, stream);
}

CUresult copyBox(const End& destination, const End& source, const Extent& box, CUstream stream) {
  if (!destination.array && !source.array && box.height == 1 && box.depth == 1) {
    return copyRange(destination, source, box.width, stream);
  }
  const Side to(destination, box);
  const Side from(source, box);
  const CUDA_MEMCPY3D copy{.srcXInBytes = from.at.x,
                           .srcY = from.at.y,
                           .srcZ = from.at.slice,
                           .srcMemoryType = from.type,
                           .srcHost = from.host(),
                           .srcDevice = from.device(),
                           .srcArray = from.at.array,
                           .srcPitch = from.pitch,
                           .srcHeight = from.rows,
                           .dstXInBytes = to.at.x,
                           .dstY = to.at.y,
                           .dstZ = to.at.slice,
                           .dstMemoryType = to.type,
                           .dstHost = to.host(),
                           .dstDevice = to.device(),
                           .dstArray = to.at.array,
                           .dstPitch = to.pitch,
                           .dstHeight = to.rows,
                           .WidthInBytes = box.width,
                           .Height = box.height,
                           .Depth = box.depth};
  return driver.Memcpy3DAsync(&copy, stream);
}

/// The largest box at the start of a run of bytes, which may go on over an array's rows.
Extent firstBoxOf(const End& destination, const End& source, uint64_t bytes) {
  Extent box{bytes, bytes};
  for (const End* end : {&destination, &source}) {
    if (!end->array) continue;
    const GpuArray::Position at = end->array->locate(end->address);
    box.width = std::min(box.width, at.image->pitch - at.x);
    box.height = std::min(box.height, at.image->height - at.y);
  }
  for (const End* end : {&destination, &source}) {
    if (end->array && end->array->locate(end->address).image->pitch != box.width) box.height = 1;
  }
  box.height = std::min(box.height, bytes / box.width);
  return box;
}

void copyRun(const GpuDevice& device, End destination, End source, uint64_t bytes,
             CUstream stream) {
  while (bytes != 0) {
    const Extent box = firstBoxOf(destination, source, bytes);
    destination.pitch = source.pitch = box.width;
    device.check(copyBox(destination, source, box, stream), kCopying);
    const uint64_t done = box.width * box.height;
    destination.address += done;
    source.address += done;
    bytes -= done;
  }
}

template <typename Word, typename FillRow, typename FillRows>
CUresult fillWords(const executive::FillCommand& command, CUdeviceptr address, FillRow row,
                   FillRows rows, CUstream stream) {
  const auto value = static_cast<Word>(command.value);
  const size_t words = command.extent.width / sizeof(Word);
  const size_t height = command.extent.height;
  return height == 1 ? row(address, value, words, stream)
                     : rows(address, command.destination.pitch, value, words, height, stream);
}

CUresult fillSlice(const executive::FillCommand& command, CUdeviceptr address, CUstream stream) {
  switch (command.valueBytes) {
    case 1:
      return fillWords<uint8_t>(command, address, driver.MemsetD8Async, driver.MemsetD2D8Async,
                                stream);
    case 2:
      return fillWords<uint16_t>(command, address, driver.MemsetD16Async, driver.MemsetD2D16Async,
                                 stream);
    case 4:
      return fillWords<uint32_t>(command, address, driver.MemsetD32Async, driver.MemsetD2D32Async,
                                 stream);
    default:
      // CUDA writes such words only one at a time.
      require(command.extent.width == sizeof command.value && command.extent.height == 1);
      return driver.StreamWriteValue64(stream, address, command.value, 0);
  }
}

}  // namespace

void enqueueCopy(const GpuDevice& device, const executive::CopyCommand& command, CUstream stream) {
  const End destination(command.destination);
  const End source(command.source);
  const Extent& box = command.extent;
  const uint64_t greatestPitch =
      device.adapter().properties()[executive::DeviceAttribute::MaxPitch];
  if (destination.holds(box, greatestPitch) && source.holds(box, greatestPitch)) {
    return device.check(copyBox(destination, source, box, stream), kCopying);
  }
  for (uint64_t slice = 0; slice < box.depth; ++slice) {
    for (uint64_t row = 0; row < box.height; ++row) {
      const auto rowOf = [&](End end) {
        end.address += slice * end.slicePitch + row * end.pitch;
        return end;
      };
      copyRun(device, rowOf(destination), rowOf(source), box.width, stream);
    }
  }
}

void enqueueFill(const GpuDevice& device, const executive::FillCommand& command, CUstream stream) {
  const Region& region = command.destination;
  for (uint64_t slice = 0; slice < command.extent.depth; ++slice) {
    device.check(fillSlice(command, region.address + slice * region.slicePitch, stream),
                 "fill memory");
  }
}

}  // namespace ocelot::nvidia
