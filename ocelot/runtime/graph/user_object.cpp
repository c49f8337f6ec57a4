#include "ocelot/runtime/graph/user_object.h"

#include <thread>

#include "hydrazine/log.h"
#include "ocelot/runtime/thread_state.h"

namespace ocelot::runtime {
namespace {

/// A graph lets go in its destructor, where there is nobody to return an error to.
void releaseForGraph(UserObject& object) noexcept try {
  object.release(1);
} catch (const std::exception&) {
  hydrazine::logError("a user object is not destroyed, for lack of memory or of a thread");
}

}  // namespace

void UserObject::retain(uint64_t count) {
  const std::lock_guard lock(mutex_);
  require(count_ != 0);
  count_ += count;
}

bool UserObject::release(uint64_t count) {
  const std::lock_guard lock(mutex_);
  if (count > count_) {
    return false;
  }
  if (count == count_) {
    // The caller may hold a lock that the destructor takes.
    std::thread([destructor = destructor_, data = data_] {
      ThreadState::get().inHostFunction = true;
      destructor(data);
    }).detach();
    withdraw(*this);
  }
  count_ -= count;
  return true;
}

void UserObjectReferences::retain(const std::shared_ptr<UserObject>& object, unsigned count) {
  if (!held_.contains(object->handle())) {
    object->retain(1);
    held_[object->handle()].reference = {object.get(),
                                         [object](UserObject*) { releaseForGraph(*object); }};
  }
  held_[object->handle()].count += count;
}

void UserObjectReferences::release(const UserObject& object, unsigned count) {
  const auto found = held_.find(object.handle());
  require(found != held_.end() && count <= found->second.count);
  found->second.count -= count;
  if (found->second.count == 0) {
    held_.erase(found);
  }
}

}  // namespace ocelot::runtime
