#include "ocelot/cuda/boundary.h"

#include <string>
#include <system_error>

#include "hydrazine/log.h"

namespace ocelot::cuda {

Status statusOfException() noexcept {
  try {
    throw;
  } catch (const runtime::StatusError& error) {
    if (*error.what() != '\0') {
      hydrazine::logErrorOnce(error.what());
    }
    return error.status();
  } catch (const std::bad_alloc&) {
    return Status::OutOfMemory;
  } catch (const std::system_error& error) {
    hydrazine::logErrorOnce(error.what());
    return Status::OperatingSystem;
  } catch (const std::exception& error) {
    hydrazine::logErrorOnce(error.what());
    return Status::Unknown;
  } catch (...) {
    return Status::Unknown;
  }
}

Status reportUnsupported(const char* what) noexcept {
  return guarded([&] { fail(Status::NotSupported, std::string(what) + " is not supported"); });
}

}  // namespace ocelot::cuda
