#pragma once

#include "ocelot/runtime/object.h"
#include "ocelot/runtime/platform.h"

/// What the API's functions share. This header is not installed.
namespace ocelot::api {

using runtime::fail;
using runtime::Status;

/// For a `catch (...)`: throws what was caught as an `ocelot::Error` that names `function`.
[[noreturn]] void rethrow(const char* function);

/// The body of a function that needs no device.
template <typename Body>
auto guarded(const Body& body, const char* function = __builtin_FUNCTION()) {
  try {
    return body();
  } catch (...) {
    rethrow(function);
  }
}

/// The body of one that counts as a CUDA call.
template <typename Body>
auto deviceCall(const Body& body, const char* function = __builtin_FUNCTION()) {
  return guarded(
      [&] {
        runtime::Platform::initialise();
        return body();
      },
      function);
}

/// Waits for the work of every context.
void awaitLaunches();

/// Drops the `cudaConfigureCall`s of this thread that no launch has taken.
void forgetConfiguredCalls();

/// While it lives, CUDA calls on this thread are refused. For the user's code that the runtime
/// calls in the middle of its own work.
class Callback {
 public:
  Callback();
  Callback(const Callback&) = delete;
  ~Callback();

 private:
  bool wasInHostFunction_;
};

}  // namespace ocelot::api
