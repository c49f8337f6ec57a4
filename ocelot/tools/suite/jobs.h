#pragma once

#include <vector>

#include "ocelot/tools/suite/result.h"

namespace ocelot::tools::suite {

/// Executes the runs, `jobs` at a time, and shows the progress. The results are in the order of the
/// runs. The log and the scratch folder of a pass are removed unless `keepPasses`. Throws
/// `Interrupted`, when all that was started has ended.
std::vector<Result> executeAll(const std::vector<Run>& runs, unsigned jobs, bool keepPasses);

}  // namespace ocelot::tools::suite
