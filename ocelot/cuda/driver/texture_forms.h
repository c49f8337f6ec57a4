#pragma once

#include <algorithm>
#include <optional>

#include "ocelot/cuda/driver/api.h"
#include "ocelot/runtime/texture_description.h"

/// Formats, samplers and views as programs give them. The templates serve the structures of both
/// APIs, whose fields have the same names and values.
namespace ocelot::cuda {

using semantics::TexelFormat;

/// Both APIs number the normalised formats in a row: unsigned before signed, then 8 bits before 16,
/// then 1, 2 and 4 channels.
constexpr unsigned kNormalizedFormats = 12;
TexelFormat normalizedFormat(unsigned index);
unsigned normalizedIndexOf(TexelFormat format);

TexelFormat texelFormatOf(CUarray_format format, unsigned channels);
CUarray_format arrayFormatOf(TexelFormat format);

/// The flags are left to the caller.
template <typename Desc>
semantics::Sampler samplerOf(const Desc& desc) {
  const auto isLinear = [](unsigned mode) {
    require(mode <= CU_TR_FILTER_MODE_LINEAR);
    return mode == CU_TR_FILTER_MODE_LINEAR;
  };
  semantics::Sampler sampler = {.linear = isLinear(desc.filterMode),
                                .linearBetweenLevels = isLinear(desc.mipmapFilterMode),
                                .border = std::to_array(desc.borderColor),
                                .levelBias = desc.mipmapLevelBias,
                                .minLevel = desc.minMipmapLevelClamp,
                                .maxLevel = desc.maxMipmapLevelClamp,
                                .maxAnisotropy = desc.maxAnisotropy};
  std::ranges::transform(desc.addressMode, sampler.addressModes.begin(), [](unsigned mode) {
    require(mode <= CU_TR_ADDRESS_MODE_BORDER);
    return static_cast<semantics::AddressMode>(mode);
  });
  return sampler;
}

template <typename Desc>
Desc samplerAs(const semantics::Sampler& sampler) {
  using Filter = decltype(Desc::filterMode);
  using Mode = std::remove_extent_t<decltype(Desc::addressMode)>;
  Desc desc = {};
  std::ranges::transform(sampler.addressModes, desc.addressMode,
                         [](semantics::AddressMode mode) { return static_cast<Mode>(mode); });
  std::ranges::copy(sampler.border, desc.borderColor);
  desc.filterMode = static_cast<Filter>(sampler.linear);
  desc.mipmapFilterMode = static_cast<Filter>(sampler.linearBetweenLevels);
  desc.mipmapLevelBias = sampler.levelBias;
  desc.minMipmapLevelClamp = sampler.minLevel;
  desc.maxMipmapLevelClamp = sampler.maxLevel;
  desc.maxAnisotropy = sampler.maxAnisotropy;
  return desc;
}

template <typename Desc>
std::optional<runtime::ResourceView> viewOf(const Desc* desc) {
  if (desc == nullptr) return std::nullopt;
  return runtime::ResourceView{
      desc->format,           desc->width,           desc->height,     desc->depth,
      desc->firstMipmapLevel, desc->lastMipmapLevel, desc->firstLayer, desc->lastLayer};
}

/// All zero for a texture that has no view.
template <typename Desc>
Desc viewAs(const std::optional<runtime::ResourceView>& optional) {
  const runtime::ResourceView view = optional.value_or(runtime::ResourceView{});
  return {.format = static_cast<decltype(Desc::format)>(view.format),
          .width = view.width,
          .height = view.height,
          .depth = view.depth,
          .firstMipmapLevel = view.firstLevel,
          .lastMipmapLevel = view.lastLevel,
          .firstLayer = view.firstLayer,
          .lastLayer = view.lastLayer};
}

inline runtime::TextureDescription describeTexture(runtime::TextureUse use, uint64_t handle) {
  return runtime::usableContext()->textureObjects().description(use, handle);
}

}  // namespace ocelot::cuda
