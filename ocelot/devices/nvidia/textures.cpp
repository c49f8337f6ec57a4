// From what kernels are to see of a texture back to the driver's descriptions of it.

#include <algorithm>
#include <bit>
#include <optional>

#include "ocelot/devices/nvidia/array.h"

namespace ocelot::nvidia {
namespace {

using executive::TextureUse;
using semantics::ChannelKind;
using semantics::Geometry;
using semantics::TexelFormat;
using semantics::Texture;

struct Resource {
  CUDA_RESOURCE_DESC description = {};
  std::optional<CUDA_RESOURCE_VIEW_DESC> view;
};

/// Whether integers are read as fractions is left to the sampler.
TexelFormat stored(TexelFormat format) {
  format.normalized = false;
  return format;
}

/// They run through unsigned and signed integers by size, and then floats, by number of channels.
CUresourceViewFormat viewFormatOf(TexelFormat format) {
  const int size = std::countr_zero(format.channelBytes);
  // Six integer types come before half, which has two bytes.
  const int type = format.kind == ChannelKind::Float
                       ? 6 + (size - 1)
                       : 2 * size + (format.kind == ChannelKind::Signed ? 1 : 0);
  return static_cast<CUresourceViewFormat>(CU_RES_VIEW_FORMAT_UINT_1X8 + 3 * type +
                                           std::countr_zero(format.channels));
}

Resource inArray(const GpuArray& array, const Texture& texture) {
  const Texture& whole = array.texels();
  const semantics::Image& first = texture.levels.front();
  const GpuArray::Position start = array.locate(first.address);
  const auto levels = static_cast<unsigned>(texture.levels.size());
  const bool allLevels = levels == whole.levels.size();
  const bool mipmapped =
      array.mipmapped() && (levels > 1 || (allLevels && texture.sampler.normalizedCoordinates));
  Resource resource;
  if (mipmapped) {
    resource.description.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
    resource.description.res.mipmap.hMipmappedArray = array.mipmapped();
  } else {
    resource.description.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.description.res.array.hArray = start.array;
  }
  if (stored(texture.format) == stored(whole.format) && first.slices == start.image->slices &&
      (allLevels || !mipmapped)) {
    return resource;
  }
  const CUDA_ARRAY3D_DESCRIPTOR shape = shapeOf(whole, mipmapped ? 0 : start.level);
  auto& view = resource.view.emplace(CUDA_RESOURCE_VIEW_DESC{
      viewFormatOf(texture.format), shape.Width, shape.Height, shape.Depth});
  if (mipmapped) {
    view.firstMipmapLevel = start.level;
    view.lastMipmapLevel = start.level + levels - 1;
  }
  if (whole.layered) {
    const unsigned faces = whole.geometry == Geometry::Cube ? semantics::kCubeFaces : 1;
    view.firstLayer = start.slice / faces;
    view.lastLayer = view.firstLayer + first.slices / faces - 1;
  }
  return resource;
}

Resource inMemory(TextureUse use, const Texture& texture) {
  const bool isPlane = texture.geometry == Geometry::Plane && !texture.layered;
  if (use == TextureUse::Surface || texture.levels.size() > 1 ||
      !(isPlane || texture.geometry == Geometry::Buffer)) {
    fail(Status::NotSupported,
         "on the nvidia device, this surface or texture needs an array of the same context");
  }
  const semantics::Image& image = texture.levels.front();
  const CUarray_format format = arrayFormatOf(stored(texture.format));
  const unsigned channels = texture.format.channels;
  Resource resource;
  CUDA_RESOURCE_DESC& description = resource.description;
  if (isPlane) {
    description.resType = CU_RESOURCE_TYPE_PITCH2D;
    description.res.pitch2D = {image.address, format,       channels,
                               image.width,   image.height, image.pitch};
  } else {
    description.resType = CU_RESOURCE_TYPE_LINEAR;
    description.res.linear = {image.address, format, channels, image.pitch};
  }
  return resource;
}

CUDA_TEXTURE_DESC samplerOf(const Texture& texture) {
  const semantics::Sampler& sampler = texture.sampler;
  const auto filter = [](bool linear) {
    return linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  };
  const auto flag = [](bool isSet, unsigned bit) { return isSet ? bit : 0; };
  const bool readsIntegers =
      texture.format.kind != ChannelKind::Float && !texture.format.normalized;
  CUDA_TEXTURE_DESC description = {
      .filterMode = filter(sampler.linear),
      .flags = flag(readsIntegers, CU_TRSF_READ_AS_INTEGER) |
               flag(sampler.normalizedCoordinates, CU_TRSF_NORMALIZED_COORDINATES) |
               flag(sampler.srgb, CU_TRSF_SRGB) | flag(sampler.seamless, CU_TRSF_SEAMLESS_CUBEMAP) |
               flag(sampler.exactTrilinear, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
      .maxAnisotropy = sampler.maxAnisotropy,
      .mipmapFilterMode = filter(sampler.linearBetweenLevels),
      .mipmapLevelBias = sampler.levelBias,
      .minMipmapLevelClamp = sampler.minLevel,
      .maxMipmapLevelClamp = sampler.maxLevel};
  std::ranges::transform(sampler.addressModes, description.addressMode,
                         [](auto mode) { return static_cast<CUaddress_mode>(mode); });
  std::ranges::copy(sampler.border, description.borderColor);
  return description;
}

}  // namespace

std::shared_ptr<const executive::Memory> GpuDevice::allocateArray(
    const executive::ArrayLayout& layout) {
  auto array = GpuArray::create(shared_from_this(), layout);
  const std::lock_guard lock(mutex_);
  // Those that had these addresses before are gone.
  arrays_.erase(arrays_.lower_bound(array->address()),
                arrays_.lower_bound(array->address() + array->bytes()));
  arrays_[array->address()] = array;
  return array;
}

std::shared_ptr<const GpuArray> GpuDevice::arrayAt(uint64_t address) {
  std::unique_lock lock(mutex_);
  const auto after = arrays_.upper_bound(address);
  const auto array = after == arrays_.begin() ? nullptr : std::prev(after)->second.lock();
  lock.unlock();
  return array && address - array->address() < array->bytes() ? array : nullptr;
}

uint64_t GpuDevice::createTexture(TextureUse use, Texture texture) {
  const auto array = arrayAt(texture.levels.front().address);
  const Resource resource = array ? inArray(*array, texture) : inMemory(use, texture);
  const CUDA_TEXTURE_DESC sampler = samplerOf(texture);
  CUtexObject handle = 0;
  enter();
  check(use == TextureUse::Surface
            ? driver.SurfObjectCreate(&handle, &resource.description)
            : driver.TexObjectCreate(&handle, &resource.description, &sampler,
                                     resource.view ? &*resource.view : nullptr),
        "create a texture or surface object");
  const std::lock_guard lock(mutex_);
  textures_.emplace(handle, use);
  return handle;
}

void GpuDevice::destroyTexture(uint64_t handle) {
  std::unique_lock lock(mutex_);
  const auto entry = textures_.extract(handle);
  lock.unlock();
  if (!entry) return;
  enter();
  (entry.mapped() == TextureUse::Surface ? driver.SurfObjectDestroy
                                         : driver.TexObjectDestroy)(handle);
}

}  // namespace ocelot::nvidia
