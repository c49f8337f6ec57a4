// Texture and surface objects.

#include <utility>

#include "ocelot/cuda/driver/texture_forms.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

Resource resourceOf(const CUDA_RESOURCE_DESC& desc) {
  require(desc.flags == 0);
  const auto& linear = desc.res.linear;
  const auto& pitched = desc.res.pitch2D;
  switch (desc.resType) {
    case CU_RESOURCE_TYPE_ARRAY:
      require(desc.res.array.hArray != nullptr);
      return {Resource::Kind::Array, handleOf(desc.res.array.hArray)};
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
      require(desc.res.mipmap.hMipmappedArray != nullptr);
      return {Resource::Kind::MipmappedArray, handleOf(desc.res.mipmap.hMipmappedArray)};
    case CU_RESOURCE_TYPE_LINEAR:
      return {.kind = Resource::Kind::Linear,
              .address = linear.devPtr,
              .format = texelFormatOf(linear.format, linear.numChannels),
              .bytes = linear.sizeInBytes};
    case CU_RESOURCE_TYPE_PITCH2D:
      return {.kind = Resource::Kind::Pitched,
              .address = pitched.devPtr,
              .format = texelFormatOf(pitched.format, pitched.numChannels),
              .width = pitched.width,
              .height = pitched.height,
              .pitch = pitched.pitchInBytes};
  }
  fail(Status::InvalidValue);
}

CUDA_RESOURCE_DESC descOf(const Resource& resource) {
  CUDA_RESOURCE_DESC desc = {static_cast<CUresourcetype>(resource.kind)};
  const CUarray_format format = arrayFormatOf(resource.format);
  switch (resource.kind) {
    case Resource::Kind::Array:
      store(desc.res.array.hArray, resource.array);
      break;
    case Resource::Kind::MipmappedArray:
      store(desc.res.mipmap.hMipmappedArray, resource.array);
      break;
    case Resource::Kind::Linear:
      desc.res.linear = {resource.address, format, resource.format.channels, resource.bytes};
      break;
    case Resource::Kind::Pitched:
      desc.res.pitch2D = {resource.address, format,          resource.format.channels,
                          resource.width,   resource.height, resource.pitch};
      break;
  }
  return desc;
}

void applyFlags(unsigned flags, TextureDescription& description) {
  const auto take = [&flags](unsigned flag) {
    return (std::exchange(flags, flags & ~flag) & flag) != 0;
  };
  description.normalizesIntegers = !take(CU_TRSF_READ_AS_INTEGER);
  description.exactTrilinear = take(CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION);
  description.sampler.normalizedCoordinates = take(CU_TRSF_NORMALIZED_COORDINATES);
  description.sampler.srgb = take(CU_TRSF_SRGB);
  description.sampler.seamless = take(CU_TRSF_SEAMLESS_CUBEMAP);
  require(flags == 0);
}

unsigned flagsOf(const TextureDescription& description) {
  return (description.normalizesIntegers ? 0 : CU_TRSF_READ_AS_INTEGER) |
         (description.exactTrilinear ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0) |
         (description.sampler.normalizedCoordinates ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
         (description.sampler.srgb ? CU_TRSF_SRGB : 0) |
         (description.sampler.seamless ? CU_TRSF_SEAMLESS_CUBEMAP : 0);
}

}  // namespace

extern "C" {

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* sampler, const CUDA_RESOURCE_VIEW_DESC* view) {
  return driverCall([&] {
    CUtexObject& result = deref(texture);
    TextureDescription description = {resourceOf(deref(resource)), viewOf(view),
                                      samplerOf(deref(sampler))};
    applyFlags(sampler->flags, description);
    result = usableContext()->textureObjects().createTexture(description);
  });
}

CUresult cuTexObjectDestroy(CUtexObject texture) {
  return driverCall(
      [&] { usableContext()->textureObjects().destroy(TextureUse::Texture, texture); });
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* desc, CUtexObject texture) {
  return driverCall(
      [&] { deref(desc) = descOf(describeTexture(TextureUse::Texture, texture).resource); });
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* desc, CUtexObject texture) {
  return driverCall([&] {
    const TextureDescription description = describeTexture(TextureUse::Texture, texture);
    deref(desc) = samplerAs<CUDA_TEXTURE_DESC>(description.sampler);
    desc->flags = flagsOf(description);
  });
}

CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC* desc, CUtexObject texture) {
  return driverCall([&] {
    deref(desc) =
        viewAs<CUDA_RESOURCE_VIEW_DESC>(describeTexture(TextureUse::Texture, texture).view);
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  return driverCall([&] {
    CUsurfObject& result = deref(surface);
    result = usableContext()->textureObjects().createSurface(resourceOf(deref(resource)));
  });
}

CUresult cuSurfObjectDestroy(CUsurfObject surface) {
  return driverCall(
      [&] { usableContext()->textureObjects().destroy(TextureUse::Surface, surface); });
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* desc, CUsurfObject surface) {
  return driverCall(
      [&] { deref(desc) = descOf(describeTexture(TextureUse::Surface, surface).resource); });
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t* width, CUarray_format format, unsigned channels,
                                            CUdevice device) {
  return driverCall([&] {
    texelFormatOf(format, channels);
    deref(width) = deviceOf(device)
                       .adapter()
                       .properties()[ocelot::executive::DeviceAttribute::MaxTexture1DLinearWidth];
  });
}

}  // extern "C"
