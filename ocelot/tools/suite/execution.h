#pragma once

#include "ocelot/tools/suite/processes.h"
#include "ocelot/tools/suite/result.h"

namespace ocelot::tools::suite {

/// Runs the commands of a run, judges them, and writes its log. This changes the environment, so it
/// is for a process that does nothing else. Throws only `Interrupted`.
Result execute(const Run& run, const Guardian& guardian);

}  // namespace ocelot::tools::suite
