#include "ocelot/runtime/queued_work.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "hydrazine/log.h"
#include "ocelot/runtime/context.h"

namespace ocelot::runtime {
namespace {

/// A kernel may be waiting for the host, which will not answer now.
constexpr std::chrono::seconds kExitPatience(10);

}  // namespace

void awaitQueuedWork() {
  const auto deadline = std::chrono::steady_clock::now() + kExitPatience;
  while (!std::ranges::all_of(Context::all(), &Context::isIdle)) {
    if (std::chrono::steady_clock::now() > deadline) {
      return hydrazine::logWarning("the program has ended with work still running, unobserved");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace ocelot::runtime
