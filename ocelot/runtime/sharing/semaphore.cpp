#include "ocelot/runtime/sharing/semaphore.h"

#include <atomic>

#include "ocelot/runtime/context.h"

namespace ocelot::runtime {

void Semaphore::signal(uint64_t value) const {
  raiseTo(*page_.words(), kind_ == Kind::Binary ? 1 : value);
}

bool Semaphore::tryWait(uint64_t value) const {
  const std::atomic_ref word(*page_.words());
  return kind_ == Kind::Binary ? word.exchange(0) != 0 : word >= value;
}

executive::HostCommand commandFor(const SignalOperation& signal) {
  return {[signal](Status status) {
    for (const auto& [semaphore, value] : signal.values) {
      if (status == Status::Success) {
        semaphore->signal(value);
      }
    }
  }};
}

executive::HostCommand commandFor(const AwaitOperation& await, Context& context) {
  return {[await, context = context.shared_from_this()](Status) {
    for (const SemaphoreValue& wanted : await.values) {
      pollUntil([&] {
        return context->device().failure() != Status::Success ||
               wanted.semaphore->tryWait(wanted.value);
      });
    }
  }};
}

}  // namespace ocelot::runtime
