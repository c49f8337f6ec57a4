#include "ocelot/runtime/tracing.h"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "hydrazine/text.h"
#include "ocelot/loading/stand_ins.h"
#include "ocelot/runtime/configuration.h"
#include "ocelot/runtime/observers.h"
#include "trace-generators/assembly.h"
#include "trace-generators/live/feed.h"
#include "trace-generators/live/timeline.h"
#include "trace-generators/metrics/metric.h"
#include "trace-generators/user_generator.h"

namespace ocelot::runtime {
namespace {

using generators::SharedOutput;

/// The paths that a launcher has prepared, one to a line.
constexpr const char* kPreparedVariable = "OCELOT_PREPARED_OUTPUTS";

std::mutex timelineMutex;
std::shared_ptr<generators::Timeline> theTimeline;

std::string preparedOutputs() {
  const char* list = std::getenv(kPreparedVariable);
  return list ? list : "";
}

/// Makes the output's path absolute, and prepares it unless a launcher has. Says whether it did.
bool prepareOutput(const SharedOutput& output, generators::Settings& settings) {
  std::string& path = settings.*output.path;
  if (path.empty()) return false;
  path = std::filesystem::absolute(path);
  if (("\n" + preparedOutputs()).find("\n" + path + "\n") != std::string::npos) return false;
  output.prepare(settings);
  return true;
}

/// NVTX loads this library at its first call, and sends it the calls.
void attractNvtx() {
  const std::filesystem::path library = loading::standInFolder() / "libocelot-nvtx.so";
  if (std::filesystem::exists(library)) setenv("NVTX_INJECTION64_PATH", library.c_str(), 0);
}

void openTimeline(generators::Settings settings) {
  const std::lock_guard lock(timelineMutex);
  if (settings.timelineFile.empty()) return;
  if (theTimeline) {
    // Adding it again makes this the process whose exit counts, should it have forked since.
    removeObserver(*theTimeline);
  } else {
    prepareOutput(*std::ranges::find(generators::sharedOutputs(),
                                     &generators::Settings::timelineFile, &SharedOutput::path),
                  settings);
    theTimeline = std::make_shared<generators::Timeline>(settings.timelineFile);
    pthread_atfork([] { theTimeline->beforeFork(); }, [] { theTimeline->afterFork(false); },
                   [] { theTimeline->afterFork(true); });
    attractNvtx();
  }
  addObserver(theTimeline);
}

}  // namespace

void prepareTracing(const generators::Settings& given) {
  generators::Settings settings = given;
  generators::checkCacheSettings(settings.cache);
  for (std::string& plugin : settings.plugins) {
    generators::checkPlugin(plugin);
    plugin = std::filesystem::absolute(plugin);
  }
  if (!settings.plugins.empty()) {
    setenv("OCELOT_PLUGIN", fmt::to_string(fmt::join(settings.plugins, ",")).c_str(), 1);
  }
  for (const SharedOutput& output : generators::sharedOutputs()) {
    if (!prepareOutput(output, settings)) continue;
    const std::string& path = settings.*output.path;
    setenv(output.variable, path.c_str(), 1);
    setenv(kPreparedVariable, (preparedOutputs() + path + '\n').c_str(), 1);
  }
  if (!settings.timelineFile.empty()) attractNvtx();
}

void addTracingObservers(const generators::Settings& given) {
  generators::Settings settings = given;
  generators::checkCacheSettings(settings.cache);
  for (const SharedOutput& output : generators::sharedOutputs()) {
    if (output.path != &generators::Settings::timelineFile) prepareOutput(output, settings);
  }
  openTimeline(settings);
  const uint32_t process = generators::joinOutputs(settings);
  auto pipeline = generators::assemblePipeline(settings, process,
                                               generators::OutputFile::standardError, "ocelot: ");
  if (pipeline->empty()) return;
  addObserver(std::make_shared<generators::Feed>(std::move(pipeline), launchedKernels(), process));
}

generators::CodeCache& launchedKernels() {
  static const auto cache = [] {
    auto made = std::make_shared<generators::CodeCache>();
    addObserver(made);
    return made;
  }();
  return *cache;
}

generators::Timeline* processTimeline() {
  static generators::Timeline* const timeline = [] {
    openTimeline(loadConfiguration([](std::string_view /*warning*/) {}).tracing);
    return theTimeline.get();
  }();
  return timeline;
}

}  // namespace ocelot::runtime
