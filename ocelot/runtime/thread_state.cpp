#include "ocelot/runtime/thread_state.h"

#include <pthread.h>

#include <cstddef>
#include <new>

#include "ocelot/runtime/context.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/runtime/stream.h"

namespace ocelot::runtime {
namespace {

/// Not on the heap, so that there is somewhere to note that memory has run out.
alignas(ThreadState) thread_local std::byte threadStateRoom[sizeof(ThreadState)];
thread_local ThreadState* threadState = nullptr;

/// Unlike that of a `thread_local` object, a key's destructor is not run by `exit`.
pthread_key_t createCleanUpKey() {
  pthread_key_t key{};
  pthread_key_create(&key, [](void* state) {
    static_cast<ThreadState*>(state)->~ThreadState();
    threadState = nullptr;
  });
  return key;
}

}  // namespace

ThreadState& ThreadState::get() {
  if (!threadState) {
    static const pthread_key_t key = createCleanUpKey();
    threadState = new (threadStateRoom) ThreadState;
    pthread_setspecific(key, threadState);
  }
  return *threadState;
}

ThreadState::~ThreadState() {
  for (const auto& [context, handle] : perThreadStreams) {
    if (const auto stream = tryFind<Stream>(handle)) {
      stream->context().destroyStream(*stream);
    }
  }
}

void ThreadState::setCurrent(Handle context) {
  if (!contexts.empty()) {
    contexts.pop_back();
  }
  if (context != 0) {
    contexts.push_back(context);
  }
}

std::shared_ptr<Context> currentContext() {
  const ThreadState& thread = ThreadState::get();
  require(!thread.contexts.empty(), Status::InvalidContext);
  return find<Context>(thread.contexts.back(), Status::ContextIsDestroyed);
}

std::shared_ptr<Context> usableContext() {
  std::shared_ptr<Context> context = currentContext();
  context->checkUsable();
  return context;
}

std::shared_ptr<Context> bindRuntimeContext() {
  ThreadState& thread = ThreadState::get();
  if (thread.contexts.empty()) {
    thread.setCurrent(Platform::get().device(thread.defaultDevice).primaryHandle());
  }
  if (VisibleDevice* device = Platform::get().deviceWithPrimary(thread.contexts.back())) {
    return device->usePrimary();
  }
  return currentContext();
}

int currentDevice() {
  const ThreadState& thread = ThreadState::get();
  if (thread.contexts.empty()) {
    return thread.defaultDevice;
  }
  const VisibleDevice* device = Platform::get().deviceWithPrimary(thread.contexts.back());
  return (device ? *device : currentContext()->visibleDevice()).ordinal();
}

}  // namespace ocelot::runtime
