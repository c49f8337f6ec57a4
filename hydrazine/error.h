#pragma once

#include <stdexcept>

namespace hydrazine {

/// The base of every error that is the input's fault. Its text is written for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace hydrazine
