#pragma once

#include <memory>

#include "ocelot/debugger/settings.h"
#include "ocelot/trace/observer.h"

/// Stops kernels and takes commands, on the thread that runs them: see docs/debugger.md.
namespace ocelot::debugger {

/// Add it after the checkers, so that a finding shows the instruction that it is about.
std::shared_ptr<trace::Observer> createDebugger(const Settings& settings);

}  // namespace ocelot::debugger
