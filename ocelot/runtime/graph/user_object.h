#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "ocelot/runtime/object.h"

namespace ocelot::runtime {

/// A counted reference to something of the program's, whose destructor runs on a thread of its own
/// when the count reaches zero. Thread-safe.
class UserObject final : public Object {
 public:
  UserObject(void (*destructor)(void*), void* data, unsigned count)
      : destructor_(destructor), data_(data), count_(count) {}

  void retain(uint64_t count);
  /// Returns false, and does nothing, if there are fewer references.
  bool release(uint64_t count);

 private:
  void (*destructor_)(void*);
  void* data_;
  std::mutex mutex_;
  uint64_t count_;
};

/// The references that a graph holds. A copy keeps the objects alive too, and changes on its own.
class UserObjectReferences {
 public:
  bool empty() const { return held_.empty(); }
  void retain(const std::shared_ptr<UserObject>& object, unsigned count);
  void release(const UserObject& object, unsigned count);

 private:
  struct Held {
    /// Stands for all of them, as one reference.
    std::shared_ptr<UserObject> reference;
    uint64_t count = 0;
  };

  std::map<Handle, Held> held_;
};

}  // namespace ocelot::runtime
