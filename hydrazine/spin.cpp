#include "hydrazine/spin.h"

#include <algorithm>
#include <thread>

namespace hydrazine {
namespace {

using Clock = std::chrono::steady_clock;

/// A yield that takes this long has given another thread its whole time slice. A sleeper would have
/// been woken sooner, so the thread then sleeps at once for many times as long as it lost.
constexpr std::chrono::microseconds kLostSlice(500);
constexpr int kRestFactor = 50;
constexpr std::chrono::milliseconds kLongestRest(250);

thread_local Clock::time_point restsUntil;

}  // namespace

bool spinBriefly(std::chrono::microseconds limit, const std::function<bool()>& done) {
  if (done()) return true;
  const Clock::time_point start = Clock::now();
  if (start < restsUntil) return false;
  for (Clock::time_point now = start; now - start < limit;) {
    std::this_thread::yield();
    now = Clock::now();
    if (now - start > limit + kLostSlice) {
      restsUntil = now + std::min<Clock::duration>(kRestFactor * (now - start), kLongestRest);
    }
    if (done()) return true;
  }
  return false;
}

}  // namespace hydrazine
