#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "ocelot/executive/device.h"
#include "ocelot/runtime/texture_description.h"

namespace ocelot::runtime {

class Context;

using executive::TextureUse;

/// A context's texture and surface objects, by the handles that kernels use. Thread-safe.
class TextureObjects {
 public:
  explicit TextureObjects(Context& context) : context_(context) {}

  uint64_t createTexture(const TextureDescription& description);
  uint64_t createSurface(const Resource& resource);
  /// Does not wait: work that is already queued can still use the object. As in CUDA, a handle
  /// that names nothing is no error.
  void destroy(TextureUse use, uint64_t handle);

  TextureDescription description(TextureUse use, uint64_t handle) const;

  using Descriptions = std::map<std::pair<TextureUse, uint64_t>, TextureDescription>;
  Descriptions all() const;
  /// Takes over an object that has been made on the context's device.
  void adopt(TextureUse use, uint64_t handle, const TextureDescription& description);

 private:
  struct Retired {
    uint64_t handle;
    std::vector<std::shared_ptr<const executive::Marker>> lastUses;
  };

  uint64_t create(TextureUse use, const TextureDescription& description);

  Context& context_;
  mutable std::mutex mutex_;
  Descriptions live_;
  std::vector<Retired> retired_;
};

}  // namespace ocelot::runtime
