#include "ocelot/runtime/texture_objects.h"

#include <algorithm>

#include "ocelot/runtime/context.h"

namespace ocelot::runtime {

uint64_t TextureObjects::createTexture(const TextureDescription& description) {
  return create(TextureUse::Texture, description);
}

uint64_t TextureObjects::createSurface(const Resource& resource) {
  require(resource.kind == Resource::Kind::Array);
  return create(TextureUse::Surface, {.resource = resource});
}

uint64_t TextureObjects::create(TextureUse use, const TextureDescription& description) {
  const uint64_t handle = context_.device().createTexture(
      use, textureOf(description, context_.visibleDevice().adapter().properties()));
  adopt(use, handle, description);
  return handle;
}

void TextureObjects::adopt(TextureUse use, uint64_t handle, const TextureDescription& description) {
  const std::lock_guard lock(mutex_);
  live_.emplace(std::pair(use, handle), description);
}

TextureObjects::Descriptions TextureObjects::all() const {
  const std::lock_guard lock(mutex_);
  return live_;
}

void TextureObjects::destroy(TextureUse use, uint64_t handle) {
  auto lastUses = context_.unfinishedWork();
  const std::lock_guard lock(mutex_);
  if (live_.erase({use, handle}) != 0) retired_.push_back({handle, std::move(lastUses)});
  std::erase_if(retired_, [this](const Retired& object) {
    const bool unused = std::ranges::all_of(object.lastUses, &executive::Marker::reached);
    if (unused) context_.device().destroyTexture(object.handle);
    return unused;
  });
}

TextureDescription TextureObjects::description(TextureUse use, uint64_t handle) const {
  const std::lock_guard lock(mutex_);
  const auto found = live_.find({use, handle});
  require(found != live_.end());
  return found->second;
}

}  // namespace ocelot::runtime
