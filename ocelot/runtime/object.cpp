#include "ocelot/runtime/object.h"

#include <atomic>
#include <mutex>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

namespace ocelot::runtime {
namespace {

class ObjectTable {
 public:
  static ObjectTable& instance() {
    static ObjectTable table;
    return table;
  }

  void add(std::shared_ptr<Object> object, Handle owner) {
    const Handle handle = object->handle();
    const std::lock_guard lock(mutex_);
    entries_.emplace(handle, Entry{std::move(object), owner});
    ownership_.emplace(owner, handle);
  }

  std::shared_ptr<Object> find(Handle handle) const {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(handle);
    return entry == entries_.end() ? nullptr : entry->second.object;
  }

  std::vector<std::shared_ptr<Object>> ownedBy(Handle owner) const {
    std::vector<std::shared_ptr<Object>> objects;
    const std::lock_guard lock(mutex_);
    for (auto owned = ownership_.lower_bound({owner, 0});
         owned != ownership_.end() && owned->first == owner; ++owned) {
      objects.push_back(entries_.at(owned->second).object);
    }
    return objects;
  }

  void reassign(Handle handle, Handle owner) {
    const std::lock_guard lock(mutex_);
    ownership_.erase({std::exchange(entries_.at(handle).owner, owner), handle});
    ownership_.emplace(owner, handle);
  }

  void remove(Handle handle) {
    // Destroyed after the lock is released, since destructors may come back here.
    std::vector<std::shared_ptr<Object>> removed;
    const std::lock_guard lock(mutex_);
    extract(handle, removed);
  }

 private:
  struct Entry {
    std::shared_ptr<Object> object;
    Handle owner;
  };

  void extract(Handle handle, std::vector<std::shared_ptr<Object>>& removed) {
    if (auto entry = entries_.extract(handle)) {
      ownership_.erase({entry.mapped().owner, handle});
      removed.push_back(std::move(entry.mapped().object));
    }
    for (auto owned = ownership_.lower_bound({handle, 0});
         owned != ownership_.end() && owned->first == handle;
         owned = ownership_.lower_bound({handle, 0})) {
      extract(owned->second, removed);
    }
  }

  mutable std::mutex mutex_;
  std::unordered_map<Handle, Entry> entries_;
  /// Pairs of owner and owned.
  std::set<std::pair<Handle, Handle>> ownership_;
};

}  // namespace

Handle newHandle() {
  // Aligned like pointers, for programs that hash them, and far from the special stream handles.
  constexpr Handle kFirst = Handle{0x0ce1} << 32;
  constexpr Handle kStep = 16;
  static std::atomic<Handle> next = kFirst;
  return next.fetch_add(kStep, std::memory_order_relaxed);
}

Handle publish(std::shared_ptr<Object> object, const Object* owner) {
  const Handle handle = object->handle();
  ObjectTable::instance().add(std::move(object), owner ? owner->handle() : 0);
  return handle;
}

void withdraw(const Object& object) { ObjectTable::instance().remove(object.handle()); }

std::vector<std::shared_ptr<Object>> ownedBy(const Object& owner) {
  return ObjectTable::instance().ownedBy(owner.handle());
}

void reassign(const Object& object, const Object& owner) {
  ObjectTable::instance().reassign(object.handle(), owner.handle());
}

std::shared_ptr<Object> findObject(Handle handle) { return ObjectTable::instance().find(handle); }

}  // namespace ocelot::runtime
