#include "ocelot/cuda/boundary.h"

#include <new>
#include <string>

#include "hydrazine/log.h"
#include "ocelot/executive/failure.h"

namespace ocelot::cuda {

Status statusOfException() noexcept {
  const auto [status, text] = executive::currentFailure();
  try {
    if (*text != '\0') hydrazine::logErrorOnce(text);
  } catch (const std::bad_alloc&) {
    hydrazine::logError(text);
  }
  return status;
}

Status reportUnsupported(const char* what) noexcept {
  return guarded([&] { fail(Status::NotSupported, std::string(what) + " is not supported"); });
}

}  // namespace ocelot::cuda
