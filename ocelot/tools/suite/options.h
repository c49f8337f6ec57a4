#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocelot/tools/suite/manifest.h"
#include "ocelot/tools/suite/matrix.h"

namespace ocelot::tools::suite {

/// The command line of `ocelot suite`. Paths are empty if they are not given.
struct Options {
  std::string path;
  Matrix matrix;
  Assignments assignments;
  std::vector<std::string> filters;
  std::string shard = "1/1";
  int jobs = 1;
  std::optional<int> threads;
  std::optional<double> timeout;
  bool list = false;
  bool keep = false;
  std::string logs;
  std::string junit;
  std::string json;
  std::string savedRun;
  double slowdown = 1.5;
};

/// Returns nothing if it has printed the help.
std::optional<Options> parseOptions(const std::vector<std::string>& arguments);

}  // namespace ocelot::tools::suite
