#include "ocelot/runtime/observers.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "hydrazine/log.h"
#include "ocelot/checkers/checker.h"
#include "ocelot/debugger/debugger.h"
#include "ocelot/executive/observation.h"
#include "ocelot/runtime/block_counts.h"
#include "ocelot/runtime/capture/hooks.h"
#include "ocelot/runtime/configuration.h"
#include "ocelot/runtime/entry_point.h"
#include "ocelot/runtime/queued_work.h"
#include "ocelot/runtime/tracing.h"

namespace ocelot::runtime {
namespace {

using executive::Observers;
using trace::Observer;

thread_local bool inApiCall = false;
/// A child of `fork` inherits the observers, but not the work that they have seen.
std::atomic<pid_t> observedProcess = 0;
int exitStatus = 0;

/// Only an `on_exit` handler is given the status, and only this library's finaliser is sure to
/// follow the program's destructors. Either may come first, so the second does the work.
void approachExit() {
  static int steps = 0;
  if (++steps != 2) return;
  reportBlockCounts();
  int status = exitStatus;
  if (const auto observers = observedProcess == getpid() ? Observers::current() : nullptr) {
    awaitQueuedWork();
    for (Observer* observer : observers->list()) status = observer->processExit(status);
  }
  status = capture::finish(status);
  if (status != exitStatus) {
    static_cast<void>(std::fflush(nullptr));
    _exit(status);
  }
}

[[gnu::constructor]] void watchExitStatus() {
  on_exit(
      [](int status, void* /*unused*/) {
        exitStatus = status;
        approachExit();
      },
      nullptr);
}

[[gnu::destructor]] void finaliseObservers() { approachExit(); }

std::shared_ptr<Observer> createChecker(const Configuration& configuration) {
  const auto announce = [](const trace::FindingEvent& finding) {
    executive::notifyAll(&Observer::found, finding);
  };
  return checkers::createChecker(
      configuration.checking,
      {.hostPointers = configuration.hostPointers, .separatePages = true, .onFinding = announce});
}

}  // namespace

void addConfiguredObservers(const Configuration& configuration) {
  // One line for each kind of observer. They are told of events in this order.
  if (configuration.checking.any()) addObserver(createChecker(configuration));
  addTracingObservers(configuration.tracing);
  if (configuration.debugging.enabled) {
    addObserver(debugger::createDebugger(configuration.debugging));
  }
}

void addObserver(std::shared_ptr<Observer> observer) {
  observedProcess = getpid();
  Observers::add(std::move(observer));
}

void removeObserver(const Observer& observer) { Observers::remove(observer); }

ApiCall::ApiCall(const char* function) {
  if (!Observers::exist() || inApiCall) return;
  // Many entry points leave their work to a helper, or to another entry point.
  if (const char* outermost = entryPointAbove(__builtin_return_address(0))) function = outermost;
  if (!std::string_view(function).starts_with("cu")) return;
  inApiCall = true;
  function_ = function;
  try {
    executive::notifyAll(&Observer::apiCallBegin, function_);
  } catch (...) {
    inApiCall = false;
    throw;
  }
}

ApiCall::~ApiCall() {
  if (function_ == nullptr) return;
  try {
    executive::notifyAll(&Observer::apiCallEnd, function_);
  } catch (...) {
    // The call has done its work, so it cannot fail now.
    hydrazine::logError("an observer has missed the end of a call");
  }
  inApiCall = false;
}

}  // namespace ocelot::runtime
