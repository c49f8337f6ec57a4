#pragma once

#include <chrono>
#include <functional>

namespace hydrazine {

/// Waking a sleeping thread takes longer than many a job, so a waiter first stays awake for up to
/// `limit`. Returns whether `done` came true. On a busy machine it hardly waits at all.
bool spinBriefly(std::chrono::microseconds limit, const std::function<bool()>& done);

}  // namespace hydrazine
