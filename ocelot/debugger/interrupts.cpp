#include "ocelot/debugger/interrupts.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

#include "ocelot/debugger/terminal.h"

namespace ocelot::debugger::interrupts {
namespace {

std::atomic<bool> pending = false;
std::atomic<Activity> currentActivity = Activity::Host;
/// The signal goes to a thread of the program, so this wakes the one at the prompt.
std::atomic<int> bell = -1;
struct sigaction programsAction;

void onInterrupt(int /*signal*/) {
  const int savedError = errno;
  const bool isSecond = pending.exchange(true);
  if (currentActivity != Activity::Host) {
    eventfd_write(bell, 1);
  } else if (isSecond) {
    release();
    raise(SIGINT);
  } else {
    writeAll(STDERR_FILENO,
             "\nocelot: stopping when a kernel runs; Ctrl-C again interrupts the program itself\n");
  }
  errno = savedError;
}

bool isCaptured() {
  struct sigaction action{};
  sigaction(SIGINT, nullptr, &action);
  return action.sa_handler == onInterrupt;
}

}  // namespace

void capture() {
  if (isCaptured()) return;
  if (bell < 0) bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  struct sigaction action{};
  action.sa_handler = onInterrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, &programsAction);
}

void release() {
  if (isCaptured()) sigaction(SIGINT, &programsAction, nullptr);
}

void setActivity(Activity activity) { currentActivity = activity; }

bool isPending() { return pending.load(std::memory_order_relaxed); }

bool take() { return pending.exchange(false); }

bool awaitInput(int descriptor) {
  while (!pending) {
    pollfd files[] = {{descriptor, POLLIN}, {bell, POLLIN}};
    if (poll(files, 2, -1) < 0 && errno != EINTR) return true;
    eventfd_t rings = 0;
    if (files[1].revents != 0 && eventfd_read(bell, &rings) != 0) return true;
    if (files[0].revents != 0 && !pending) return true;
  }
  return false;
}

}  // namespace ocelot::debugger::interrupts
