#include "ocelot/executive/texture_table.h"

#include <algorithm>
#include <array>

namespace ocelot::executive {
namespace {

uint64_t nextVersion() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

}  // namespace

TextureTable::TextureTable() : version_(nextVersion()) {}

uint64_t TextureTable::add(TextureUse use, semantics::Texture texture) {
  auto entry = std::make_shared<const Entry>(Entry{use, std::move(texture)});
  const std::scoped_lock lock(mutex_);
  entries_.emplace(++lastHandle_, std::move(entry));
  return lastHandle_;
}

bool TextureTable::addAs(uint64_t handle, TextureUse use, semantics::Texture texture) {
  auto entry = std::make_shared<const Entry>(Entry{use, std::move(texture)});
  const std::scoped_lock lock(mutex_);
  lastHandle_ = std::max(lastHandle_, handle);
  return entries_.emplace(handle, std::move(entry)).second;
}

void TextureTable::remove(uint64_t handle) {
  const std::scoped_lock lock(mutex_);
  entries_.erase(handle);
  version_ = nextVersion();
}

const semantics::Texture* TextureTable::find(TextureUse use, uint64_t handle) const {
  struct Copy {
    uint64_t version = 0;
    uint64_t handle = 0;
    std::shared_ptr<const Entry> entry;
  };
  thread_local std::array<Copy, 16> copies;
  Copy& copy = copies[handle % copies.size()];
  if (copy.version != version_ || copy.handle != handle) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(handle);
    if (found == entries_.end()) return nullptr;
    copy = {version_, handle, found->second};
  }
  return copy.entry->use == use ? &copy.entry->texture : nullptr;
}

}  // namespace ocelot::executive
