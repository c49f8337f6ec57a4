#include "ocelot/executive/failure.h"

#include <new>
#include <system_error>

namespace ocelot::executive {

Failure currentFailure() noexcept {
  try {
    throw;
  } catch (const StatusError& error) {
    return {error.status(), error.what()};
  } catch (const std::bad_alloc&) {
    return {Status::OutOfMemory};
  } catch (const std::system_error& error) {
    // `std::thread` says no more than "Resource temporarily unavailable".
    if (error.code() == std::errc::resource_unavailable_try_again) {
      return {Status::OutOfMemory,
              "cannot start a thread: the process has reached a limit on memory or threads"};
    }
    const bool lacksMemory = error.code() == std::errc::not_enough_memory;
    return {lacksMemory ? Status::OutOfMemory : Status::OperatingSystem, error.what()};
  } catch (const std::exception& error) {
    return {Status::Unknown, error.what()};
  } catch (...) {
    return {};
  }
}

}  // namespace ocelot::executive
