#pragma once

#include <filesystem>
#include <vector>

#include "ocelot/tools/suite/run.h"

namespace ocelot::tools::suite {

/// Each CUDA executable under the folder, in each column, sorted by name. A program works in its
/// own folder, where it may have data.
std::vector<Run> discoverRuns(const std::filesystem::path& folder,
                              const std::vector<Column>& columns,
                              const std::filesystem::path& logs);

}  // namespace ocelot::tools::suite
