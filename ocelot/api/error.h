#pragma once

#include <string>

#include "hydrazine/error.h"

namespace ocelot {

/// What the API throws. The compiler library throws its base, which is a `std::runtime_error`.
class Error : public hydrazine::Error {
 public:
  Error(int code, const std::string& text) : hydrazine::Error(text), code_(code) {}

  /// The `cudaError_t` that a CUDA call would have returned.
  int code() const { return code_; }

 private:
  int code_;
};

}  // namespace ocelot
