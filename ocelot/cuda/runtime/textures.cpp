// Texture and surface objects.

#include "ocelot/cuda/runtime/channel_formats.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

Resource resourceOf(const cudaResourceDesc& desc) {
  const auto& linear = desc.res.linear;
  const auto& pitched = desc.res.pitch2D;
  switch (desc.resType) {
    case cudaResourceTypeArray:
      return {Resource::Kind::Array, handleOf(desc.res.array.array)};
    case cudaResourceTypeMipmappedArray:
      return {Resource::Kind::MipmappedArray, handleOf(desc.res.mipmap.mipmap)};
    case cudaResourceTypeLinear:
      return {.kind = Resource::Kind::Linear,
              .address = addressOf(linear.devPtr),
              .format = texelFormatOf(linear.desc),
              .bytes = linear.sizeInBytes};
    case cudaResourceTypePitch2D:
      return {.kind = Resource::Kind::Pitched,
              .address = addressOf(pitched.devPtr),
              .format = texelFormatOf(pitched.desc),
              .width = pitched.width,
              .height = pitched.height,
              .pitch = pitched.pitchInBytes};
  }
  fail(Status::InvalidValue);
}

cudaResourceDesc descOf(const Resource& resource) {
  cudaResourceDesc desc = {static_cast<cudaResourceType>(resource.kind)};
  void* pointer = nullptr;
  store(pointer, resource.address);
  const cudaChannelFormatDesc format = channelFormatOf(resource.format);
  switch (resource.kind) {
    case Resource::Kind::Array:
      store(desc.res.array.array, resource.array);
      break;
    case Resource::Kind::MipmappedArray:
      store(desc.res.mipmap.mipmap, resource.array);
      break;
    case Resource::Kind::Linear:
      desc.res.linear = {pointer, format, resource.bytes};
      break;
    case Resource::Kind::Pitched:
      desc.res.pitch2D = {pointer, format, resource.width, resource.height, resource.pitch};
      break;
  }
  return desc;
}

void applyFlags(const cudaTextureDesc& desc, TextureDescription& description) {
  description.normalizesIntegers = desc.readMode == cudaReadModeNormalizedFloat;
  description.exactTrilinear = desc.disableTrilinearOptimization != 0;
  description.sampler.normalizedCoordinates = desc.normalizedCoords != 0;
  description.sampler.srgb = desc.sRGB != 0;
  description.sampler.seamless = desc.seamlessCubemap != 0;
}

/// The runtime is stricter than the driver, which overlooks settings that do not suit the format.
void checkAgainstFormat(const TextureDescription& description) {
  const TexelFormat format = formatOf(description);
  require(description.normalizesIntegers ? canBeNormalized(format) : !format.normalized,
          Status::InvalidNormSetting);
  const bool givesFloats =
      description.normalizesIntegers || format.kind == ocelot::semantics::ChannelKind::Float;
  const bool filters =
      description.sampler.linear && description.resource.kind != Resource::Kind::Linear;
  require(givesFloats || !filters, Status::InvalidFilterSetting);
}

}  // namespace

extern "C" {

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampler,
                                    const cudaResourceViewDesc* view) {
  return contextCall([&] {
    cudaTextureObject_t& result = deref(texture);
    require(sampler != nullptr, Status::InvalidHandle);
    TextureDescription description = {resourceOf(deref(resource)), viewOf(view),
                                      samplerOf(*sampler)};
    applyFlags(*sampler, description);
    checkAgainstFormat(description);
    result = usableContext()->textureObjects().createTexture(description);
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return contextCall([&] { return cuTexObjectDestroy(texture); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* desc, cudaTextureObject_t texture) {
  return contextCall(
      [&] { deref(desc) = descOf(describeTexture(TextureUse::Texture, texture).resource); });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* desc, cudaTextureObject_t texture) {
  return contextCall([&] {
    const TextureDescription description = describeTexture(TextureUse::Texture, texture);
    deref(desc) = samplerAs<cudaTextureDesc>(description.sampler);
    if (description.normalizesIntegers && canBeNormalized(formatOf(description))) {
      desc->readMode = cudaReadModeNormalizedFloat;
    }
    desc->disableTrilinearOptimization = description.exactTrilinear ? 1 : 0;
    desc->normalizedCoords = description.sampler.normalizedCoordinates ? 1 : 0;
    desc->sRGB = description.sampler.srgb ? 1 : 0;
    desc->seamlessCubemap = description.sampler.seamless ? 1 : 0;
  });
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* desc,
                                                 cudaTextureObject_t texture) {
  return contextCall([&] {
    deref(desc) = viewAs<cudaResourceViewDesc>(describeTexture(TextureUse::Texture, texture).view);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  return contextCall([&] {
    cudaSurfaceObject_t& result = deref(surface);
    result = usableContext()->textureObjects().createSurface(resourceOf(deref(resource)));
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return contextCall([&] { return cuSurfObjectDestroy(surface); });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* desc, cudaSurfaceObject_t surface) {
  return contextCall(
      [&] { deref(desc) = descOf(describeTexture(TextureUse::Surface, surface).resource); });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* width, const cudaChannelFormatDesc* desc,
                                                 int device) {
  return runtimeCall([&] {
    const TexelFormat format = texelFormatOf(deref(desc));
    return cuDeviceGetTexture1DLinearMaxWidth(width, arrayFormatOf(format), format.channels,
                                              device);
  });
}

}  // extern "C"
