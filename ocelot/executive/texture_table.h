#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "ocelot/semantics/texture/texture.h"

namespace ocelot::executive {

enum class TextureUse : uint8_t { Texture, Surface };

/// The texture and surface objects that a device's kernels can name. Thread-safe.
class TextureTable {
 public:
  TextureTable();

  /// Handles start at 1 and are not used again.
  uint64_t add(TextureUse use, semantics::Texture texture);
  /// For an object that has come from another device. Returns false if the handle is in use.
  bool addAs(uint64_t handle, TextureUse use, semantics::Texture texture);
  void remove(uint64_t handle);

  /// Null if there is no such object. The result lasts until this thread's next `find`. Mostly
  /// takes no lock.
  const semantics::Texture* find(TextureUse use, uint64_t handle) const;

 private:
  struct Entry {
    TextureUse use;
    semantics::Texture texture;
  };

  mutable std::mutex mutex_;
  std::unordered_map<uint64_t, std::shared_ptr<const Entry>> entries_;
  uint64_t lastHandle_ = 0;
  /// Unique in the process, and changed by `remove`: tells threads whether their copies hold.
  std::atomic<uint64_t> version_;
};

}  // namespace ocelot::executive
