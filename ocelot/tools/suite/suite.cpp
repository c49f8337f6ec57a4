#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>

#include "hydrazine/error.h"
#include "hydrazine/host_resources.h"
#include "hydrazine/log.h"
#include "ocelot/runtime/configuration.h"
#include "ocelot/tools/suite/discovery.h"
#include "ocelot/tools/suite/jobs.h"
#include "ocelot/tools/suite/options.h"
#include "ocelot/tools/suite/processes.h"
#include "ocelot/tools/suite/reports.h"
#include "ocelot/tools/suite/selection.h"
#include "ocelot/tools/verbs.h"

namespace ocelot::tools {
namespace suite {
namespace {

namespace fs = std::filesystem;
using hydrazine::Error;

constexpr const char* kManifestName = "suite.yaml";

/// The folder of the logs. A temporary one goes again if it is left empty.
class LogFolder {
 public:
  explicit LogFolder(const std::string& given) : isTemporary_(given.empty()) {
    std::string path =
        isTemporary_ ? (fs::temp_directory_path() / "ocelot-suite-XXXXXX").string() : given;
    std::error_code error;
    if (!isTemporary_) {
      fs::create_directories(path, error);
    }
    if (!error && (isTemporary_ ? !mkdtemp(path.data()) : access(path.c_str(), W_OK) != 0)) {
      error.assign(errno, std::generic_category());
    }
    if (error) {
      throw Error(fmt::format("cannot keep logs in {}: {}", path, error.message()));
    }
    path_ = fs::canonical(path);
  }
  LogFolder(const LogFolder&) = delete;
  LogFolder& operator=(const LogFolder&) = delete;
  ~LogFolder() {
    if (isTemporary_) {
      rmdir(path_.c_str());
    }
  }

  const fs::path& path() const { return path_; }

 private:
  bool isTemporary_;
  fs::path path_;
};

std::vector<Run> allRuns(const Options& options, const fs::path& logs) {
  fs::path path = options.path;
  if (fs::is_directory(path)) {
    path /= kManifestName;
    if (!fs::exists(fs::symlink_status(path))) {
      if (!options.assignments.empty()) {
        throw Error(fmt::format("--set needs a manifest, and there is no {}", path.string()));
      }
      return discoverRuns(options.path, options.matrix.columns({}), logs);
    }
  }
  const Manifest manifest(path, options.assignments);
  return manifest.runs(options.matrix.columns(manifest.matrix()), logs);
}

std::vector<Run> selectedRuns(const Options& options, const fs::path& logs) {
  const Selection selection(options.filters, options.shard);
  std::vector<Run> runs = allRuns(options, logs);
  const auto cannotBeChecked = [](const Run& run) {
    return !run.column.checks.empty() && run.column.device != kEmulator;
  };
  if (std::ranges::all_of(runs, cannotBeChecked)) {
    throw Error("checkers need the emulator, which --device leaves out");
  }
  for (Run& run : runs) {
    run.timeout = options.timeout.value_or(run.timeout);
    run.skip = cannotBeChecked(run) ? "checkers need the emulator" : run.skip;
  }
  return selection.apply(std::move(runs));
}

/// Cases work in other folders, and share the cores.
void exportSettings(const Options& options) {
  if (const auto file = runtime::configurationPath()) {
    setenv("OCELOT_CONFIG", fs::absolute(*file).c_str(), 1);
  }
  // The matrix has taken in the configured checkers.
  setenv("OCELOT_CHECK", "none", 1);
  const bool configured = runtime::loadConfiguration([](std::string_view) {}).threads.has_value();
  if (options.threads || (options.jobs > 1 && !configured)) {
    const int share = std::max(1, static_cast<int>(hydrazine::usableCores()) / options.jobs);
    setenv("OCELOT_THREADS", std::to_string(options.threads.value_or(share)).c_str(), 1);
  }
}

void write(const std::string& path, std::string_view text, std::ios::openmode mode) {
  if (!path.empty() && !(std::ofstream(path, mode) << text << std::flush)) {
    throw Error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
  }
}

/// Finds out before the suite has run for an hour, and changes nothing.
void requireWritable(const std::string& path) {
  const bool existed = path.empty() || fs::exists(fs::symlink_status(path));
  write(path, "", std::ios::app);
  if (!existed) {
    fs::remove(path);
  }
}

std::string nameOfSuite(const fs::path& path) {
  const fs::path full = fs::weakly_canonical(path);
  if (fs::is_directory(full)) {
    return full.filename();
  }
  return full.filename() == kManifestName ? full.parent_path().filename() : full.stem();
}

int runSuite(const Options& options) {
  const LogFolder logs(options.list ? "" : options.logs);
  const std::vector<Run> runs = selectedRuns(options, logs.path());
  if (options.list) {
    for (const Run& run : runs) {
      fmt::print("{}{}\n", Result{run.name, run.column}.title(),
                 run.skip.empty() ? "" : ": skipped: " + run.skip);
    }
    return 0;
  }
  const auto earlier =
      options.savedRun.empty() ? std::nullopt : std::optional(loadSavedRun(options.savedRun));
  requireWritable(options.junit);
  requireWritable(options.json);
  exportSettings(options);

  const std::vector<Result> results = executeAll(runs, options.jobs, options.keep);
  fmt::print("{}{}", summaryOf(results),
             earlier ? changesSince(*earlier, results, options.slowdown) : "");
  if (options.keep) {
    fmt::print("The logs and scratch folders are in {}\n", logs.path().string());
  }
  std::fflush(stdout);
  write(options.junit, junitOf(results, nameOfSuite(options.path)), std::ios::trunc);
  write(options.json, jsonOf(results, nameOfSuite(options.path)), std::ios::trunc);
  return countOf(results, Outcome::Failed) != 0 ? 1 : 0;
}

}  // namespace
}  // namespace suite

int runSuite(const Arguments& arguments) try {
  const std::optional<suite::Options> options = suite::parseOptions(arguments);
  return options ? suite::runSuite(*options) : 0;
} catch (const suite::Interrupted& interrupted) {
  // A shell stops its script only if we end by the signal.
  std::raise(interrupted.signal);
  return 128 + interrupted.signal;
}

}  // namespace ocelot::tools
