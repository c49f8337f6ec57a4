#pragma once

#include <functional>
#include <memory>

#include "ocelot/checkers/settings.h"
#include "ocelot/trace/observer.h"

namespace ocelot::checkers {

/// What the checks need to know of the process around them.
struct Surroundings {
  /// Kernels may use any host memory.
  bool hostPointers = false;
  /// Device memory shares no page with other memory, so that it can be closed to the host.
  bool separatePages = false;
  /// Is told of each new finding, once it has been printed.
  std::function<void(const trace::FindingEvent&)> onFinding;
};

/// One observer that makes all the chosen checks. Throws `hydrazine::Error` if a file of
/// suppressions is bad, or a report cannot be written.
std::shared_ptr<trace::Observer> createChecker(const Settings& settings, Surroundings surroundings);

/// Throws as `createChecker` would. The report files are written as of a run that has not ended.
void validate(const Settings& settings);

}  // namespace ocelot::checkers
