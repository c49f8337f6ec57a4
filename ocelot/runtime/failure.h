#pragma once

#include "ocelot/executive/status.h"

namespace ocelot::runtime {

/// What an exception means to the caller of an entry point.
struct Failure {
  executive::Status status = executive::Status::Unknown;
  /// Empty where the status says enough. It lasts as long as the exception.
  const char* text = "";
};

/// For a `catch` block. It allocates nothing, since memory may be what has run out.
Failure currentFailure() noexcept;

}  // namespace ocelot::runtime
