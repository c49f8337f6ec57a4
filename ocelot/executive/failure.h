#pragma once

#include "ocelot/executive/status.h"

namespace ocelot::executive {

/// What an exception means to the program.
struct Failure {
  Status status = Status::Unknown;
  /// Empty where the status says enough. It lasts as long as the exception.
  const char* text = "";
};

/// For a `catch` block. It allocates nothing, since memory may be what has run out.
Failure currentFailure() noexcept;

}  // namespace ocelot::executive
