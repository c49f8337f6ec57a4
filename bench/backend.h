#pragma once

#include <memory>
#include <string>

#include "bench/workload.h"

namespace ocelot::bench {

/// A kernel with its arguments on a device. Failures are exceptions.
class Launcher {
 public:
  virtual ~Launcher() = default;

  /// Launches the kernel and waits for it.
  virtual void run() = 0;
  virtual void readOutput(std::span<std::byte> output) = 0;
};

/// Defined by the CUDA or the OpenCL back end, whichever is linked. The first of the workload's
/// arguments is by now the output buffer.
std::unique_ptr<Launcher> prepare(const std::string& kernel, const Workload& workload);

}  // namespace ocelot::bench
