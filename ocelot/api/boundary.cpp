#include "ocelot/api/boundary.h"

#include <string>
#include <system_error>
#include <utility>

#include "ocelot/api/error.h"
#include "ocelot/executive/failure.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/thread_state.h"

namespace ocelot::api {

using runtime::ThreadState;

void rethrow(const char* function) {
  const auto errorOf = [&](Status status, const char* text) {
    const int code = static_cast<int>(status);
    if (*text == '\0') text = executive::describeError(code);
    return Error(code, std::string(function) + ": " + (text ? text : "unknown error"));
  };
  try {
    throw;
  } catch (const runtime::StatusError& error) {
    throw errorOf(error.status(), error.what());
  } catch (const hydrazine::Error& error) {
    throw errorOf(Status::InvalidValue, error.what());
  } catch (const std::bad_alloc&) {
    throw errorOf(Status::OutOfMemory, "");
  } catch (const std::system_error&) {
    const executive::Failure failure = executive::currentFailure();
    if (failure.status != Status::OutOfMemory) throw;
    throw errorOf(failure.status, failure.text);
  }
}

void awaitLaunches() {
  // It would wait for itself.
  runtime::require(!ThreadState::get().inHostFunction, Status::NotPermitted);
  runtime::Context::drainAll();
}

Callback::Callback() : wasInHostFunction_(std::exchange(ThreadState::get().inHostFunction, true)) {}

Callback::~Callback() { ThreadState::get().inHostFunction = wasInHostFunction_; }

}  // namespace ocelot::api
