#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ocelot/executive/status.h"

namespace ocelot::runtime {

using executive::fail;
using executive::require;
using executive::Status;
using executive::StatusError;

/// What a program holds in place of an object. Handles are not addresses and are never used again,
/// so a null, stale or foreign one is always recognised.
using Handle = uint64_t;

Handle newHandle();

/// Anything that a program can name by a handle.
class Object {
 public:
  explicit Object(Handle handle = newHandle()) : handle_(handle) {}
  Object(const Object&) = delete;
  virtual ~Object() = default;

  Handle handle() const { return handle_; }

 private:
  Handle handle_;
};

/// Makes an object's handle valid until it, or its `owner`, is withdrawn. Returns the handle.
Handle publish(std::shared_ptr<Object> object, const Object* owner = nullptr);

/// Makes the handles of an object, and of all that it owns, stale.
void withdraw(const Object& object);

std::vector<std::shared_ptr<Object>> ownedBy(const Object& owner);
/// Gives a published object another owner.
void reassign(const Object& object, const Object& owner);

std::shared_ptr<Object> findObject(Handle handle);

/// Null unless the handle is valid and of this type.
template <typename T>
std::shared_ptr<T> tryFind(Handle handle) {
  return std::dynamic_pointer_cast<T>(findObject(handle));
}

template <typename T>
std::shared_ptr<T> find(Handle handle, Status otherwise = Status::InvalidHandle) {
  std::shared_ptr<T> object = tryFind<T>(handle);
  require(object != nullptr, otherwise);
  return object;
}

}  // namespace ocelot::runtime
