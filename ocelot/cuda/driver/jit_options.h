#pragma once

#include <functional>
#include <string_view>

#include "ocelot/cuda/driver/api.h"

namespace ocelot::cuda {

/// The options of a load or a link. Those that steer ptxas have nothing to steer here; the logs and
/// the time are filled in. The arrays are the caller's, and are written to.
class JitOptions {
 public:
  JitOptions(unsigned count, CUjit_option* options, void** values);

  /// Runs a step, and copies the text of its error to the error log.
  void run(const std::function<void()>& step) const;

 private:
  struct Log {
    char* buffer = nullptr;
    size_t capacity = 0;
    void** length = nullptr;

    void write(std::string_view text) const;
  };

  Log info_;
  Log errors_;
  void** wallTime_ = nullptr;
};

}  // namespace ocelot::cuda
