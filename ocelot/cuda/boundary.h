#pragma once

#include <cstdint>
#include <type_traits>

#include "ocelot/runtime/object.h"
#include "ocelot/runtime/observers.h"

/// The C entry points. driver/ is a thin layer over ocelot/runtime, and runtime/ mostly a thin
/// layer over driver/: handles, error codes and many enumerations are the same in both APIs.
///
/// To add a function, define it in `extern "C"` in a file of one of those folders, with its body in
/// `driverCall`, `runtimeCall` or `contextCall`. The build then exports it in place of its "not
/// supported" stub, and makes its `_ptsz` or `_ptds` variant.
namespace ocelot::cuda {

using runtime::fail;
using runtime::Handle;
using runtime::require;
using runtime::Status;

/// For a `catch (...)`: shows the exception's text, if it has any, and gives its code.
Status statusOfException() noexcept;

/// Runs `body`, which returns nothing or an error code, and lets no exception out.
template <typename Body>
Status guarded(const Body& body) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return Status::Success;
    } else {
      return static_cast<Status>(body());
    }
  } catch (...) {
    return statusOfException();
  }
}

/// What a pointer argument points to. Null is an invalid value.
template <typename T>
T& deref(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

/// Throws the error that another entry point has returned.
template <typename Code>
void check(Code code) {
  require(code == Code{}, static_cast<Status>(code));
}

inline Handle handleOf(const void* handle) { return reinterpret_cast<Handle>(handle); }
inline uint64_t addressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

/// Sets a result of a pointer type to a handle or an address.
template <typename T>
void store(T*& result, uint64_t value) {
  result = reinterpret_cast<T*>(value);
}

/// The object behind a handle. Throws `Status::InvalidHandle`.
template <typename T>
std::shared_ptr<T> objectOf(const void* handle) {
  return runtime::find<T>(handleOf(handle));
}

/// Says once that Ocelot lacks a function or a feature of one.
Status reportUnsupported(const char* what) noexcept;

using executive::describeError;

}  // namespace ocelot::cuda
