#include "ocelot/devices/nvidia/array.h"

#include <sys/mman.h>

#include <bit>

namespace ocelot::nvidia {

using semantics::ChannelKind;
using semantics::Geometry;

/// The formats of one kind run by size, and normalised ones then by 1, 2 or 4 channels.
CUarray_format arrayFormatOf(semantics::TexelFormat format) {
  const bool isSigned = format.kind == ChannelKind::Signed;
  const int size = std::countr_zero(format.channelBytes);
  if (format.kind == ChannelKind::Float) return size == 1 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
  if (format.normalized) {
    const int first = isSigned ? CU_AD_FORMAT_SNORM_INT8X1 : CU_AD_FORMAT_UNORM_INT8X1;
    return static_cast<CUarray_format>(first + 3 * size + std::countr_zero(format.channels));
  }
  const int first = isSigned ? CU_AD_FORMAT_SIGNED_INT8 : CU_AD_FORMAT_UNSIGNED_INT8;
  return static_cast<CUarray_format>(first + size);
}

CUDA_ARRAY3D_DESCRIPTOR shapeOf(const semantics::Texture& texels, unsigned level) {
  const semantics::Image& image = texels.levels[level];
  const bool hasDepth =
      texels.layered || texels.geometry == Geometry::Volume || texels.geometry == Geometry::Cube;
  return {.Width = image.width,
          .Height = texels.geometry == Geometry::Line ? 0 : image.height,
          .Depth = hasDepth ? image.slices : 0,
          .Format = arrayFormatOf(texels.format),
          .NumChannels = texels.format.channels};
}

std::shared_ptr<GpuArray> GpuArray::create(const std::shared_ptr<GpuDevice>& device,
                                           const executive::ArrayLayout& layout) {
  CUDA_ARRAY3D_DESCRIPTOR shape = shapeOf(layout.texels, 0);
  shape.Flags = layout.flags;
  std::vector<CUarray> levels(layout.texels.levels.size());
  CUmipmappedArray mipmapped = nullptr;
  device->checkAllocation(
      [&] {
        return layout.mipmapped ? driver.MipmappedArrayCreate(&mipmapped, &shape, levels.size())
                                : driver.Array3DCreate(levels.data(), &shape);
      },
      "create an array");

  const uint64_t bytes = layout.bytes();
  void* range = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  const auto release = [=, plain = levels.front()] {
    mipmapped ? driver.MipmappedArrayDestroy(mipmapped) : driver.ArrayDestroy(plain);
    if (range != MAP_FAILED) munmap(range, bytes);
  };
  auto array = std::make_shared<GpuArray>(device, executive::MemoryKind::Device,
                                          reinterpret_cast<uint64_t>(range), bytes, release);
  require(range != MAP_FAILED, Status::OutOfMemory);
  for (unsigned level = 0; mipmapped && level < levels.size(); ++level) {
    device->check(driver.MipmappedArrayGetLevel(&levels[level], mipmapped, level), "find a level");
  }
  array->layout_ = layout;
  array->mipmapped_ = mipmapped;
  array->levels_ = std::move(levels);
  return array;
}

GpuArray::Position GpuArray::locate(uint64_t address) const {
  const std::vector<semantics::Image>& images = layout_.texels.levels;
  const uint64_t offset = address - this->address();
  unsigned level = images.size() - 1;
  while (images[level].address > offset) --level;
  const semantics::Image& image = images[level];
  const uint64_t within = offset - image.address;
  const uint64_t row = within / image.pitch;
  return {
      level, levels_[level], &image, within % image.pitch, row % image.height, row / image.height};
}

}  // namespace ocelot::nvidia
