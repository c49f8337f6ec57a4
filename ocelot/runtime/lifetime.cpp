#include "ocelot/runtime/lifetime.h"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>

extern "C" {

int __real___cxa_atexit(void (*function)(void*), void* object, void* library);

/// The linker sends this library's calls of `__cxa_atexit` here. Destructors come with their
/// object and are dropped; `std::atexit` passes none and works as usual.
[[gnu::visibility("hidden")]] int __wrap___cxa_atexit(void (*function)(void*), void* object,
                                                      void* library) {
  return object ? 0 : __real___cxa_atexit(function, object, library);
}

}  // extern "C"

namespace ocelot::runtime {
namespace {

std::atomic<bool> exiting = false;
std::shared_mutex exitGate;
/// A child of `fork` lacks the threads that may have held the gate.
std::atomic<pid_t> gateProcess = 0;

void noticeExit() {
  exiting = true;
  if (gateProcess == getpid()) {
    const std::lock_guard waitForHolders(exitGate);
  }
}

/// `exit` destroys the calling thread's objects before any static one, even one that a compilation
/// under way has only just made.
[[gnu::constructor]] void watchMainThread() {
  struct Watch {
    ~Watch() { noticeExit(); }
  };
  if (gettid() == getpid()) {
    thread_local const Watch watch;
  }
}

}  // namespace

bool isExiting() { return exiting; }

void watchForExit() {
  gateProcess = getpid();
  std::atexit(noticeExit);
}

std::shared_lock<std::shared_mutex> holdUpExit() {
  std::shared_lock lock(exitGate);
  if (exiting) {
    lock.unlock();
  }
  return lock;
}

}  // namespace ocelot::runtime
