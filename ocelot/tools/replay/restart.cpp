#include "ocelot/tools/replay/restart.h"

#include <pthread.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>

namespace ocelot::tools {
namespace {

constexpr const char* kRestartsVariable = "OCELOT_REPLAY_RESTARTS";
constexpr int kMostRestarts = 8;
/// The system maps libraries below the room that it leaves for the stack. Each attempt leaves this
/// much more, which is more than it varies their addresses by.
constexpr rlim_t kShiftBytes = rlim_t{2} << 40;
constexpr rlim_t kUsualStackBytes = rlim_t{8} << 20;

int restarts() {
  const char* count = std::getenv(kRestartsVariable);
  return count ? std::atoi(count) : 0;
}

void limitStack(rlim_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::min(bytes, limit.rlim_max);
  setrlimit(RLIMIT_STACK, &limit);
}

}  // namespace

void restartElsewhere(char** arguments) {
  const int attempt = restarts() + 1;
  if (attempt > kMostRestarts) return;
  setenv(kRestartsVariable, std::to_string(attempt).c_str(), 1);
  // Either of the two may be denied; a debugger, for one, turns random addresses off.
  personality(personality(0xffffffff) & ~ADDR_NO_RANDOMIZE);
  limitStack(attempt * kShiftBytes);
  execv("/proc/self/exe", arguments);
  limitStack(kUsualStackBytes);
}

bool hasRestarted() { return std::getenv(kRestartsVariable) != nullptr; }

void settleAfterRestart() {
  if (!hasRestarted()) return;
  limitStack(kUsualStackBytes);
  // The C library has taken the limit for the size of every thread's stack.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kUsualStackBytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

void forgetRestarts() {
  if (restarts() != 0) setenv(kRestartsVariable, "0", 1);
}

}  // namespace ocelot::tools
