#pragma once

#include <string>
#include <vector>

#include "ocelot/tools/suite/result.h"

namespace ocelot::tools::suite {

/// The failures with their logs, and the counts.
std::string summaryOf(Results results);

/// What has changed since an earlier run. A pass is slower if it takes `slowdown` times as long.
std::string changesSince(Results earlier, Results results, double slowdown);

std::string junitOf(Results results, const std::string& suite);

/// A saved run, as docs/suites.md describes it.
std::string jsonOf(Results results, const std::string& suite);

/// Throws `hydrazine::Error`, which names the line and the key.
std::vector<Result> loadSavedRun(const std::string& path);

size_t countOf(Results results, Outcome outcome);

}  // namespace ocelot::tools::suite
