#include "trace-generators/assembly.h"

#include <fmt/core.h>

#include <filesystem>

#include "trace-generators/block_count_table.h"
#include "trace-generators/coverage.h"
#include "trace-generators/file/trace_writer.h"
#include "trace-generators/metrics/metric.h"
#include "trace-generators/output/perfetto.h"
#include "trace-generators/user_generator.h"

namespace ocelot::generators {
namespace {

using Mode = OutputFile::Mode;

/// A folder for their output, with none named, asks for all.
std::vector<std::string> chosenMetrics(const Settings& settings) {
  const bool wantsAll = settings.generators.empty() && !settings.generatorFolder.empty();
  return wantsAll ? parseMetricNames("all") : settings.generators;
}

std::string tablePath(const Settings& settings, std::string_view name) {
  return fmt::format("{}/{}.csv", settings.generatorFolder, name);
}

/// A process takes its number by making this folder, which no two can.
std::string claimPath(const Settings& settings, uint32_t process) {
  return fmt::format("{}/.process-{}", settings.generatorFolder, process);
}

void prepareTables(const Settings& settings) {
  createFolder(settings.generatorFolder);
  std::error_code absent;
  for (uint32_t process = 0; std::filesystem::remove(claimPath(settings, process), absent);) {
    ++process;
  }
  for (const std::string& name : chosenMetrics(settings)) {
    OutputFile(tablePath(settings, name), Mode::Replace)
        .write(csvHeader(findMetric(name).columns()));
  }
}

constexpr SharedOutput kSharedOutputs[] = {
    {&Settings::traceFolder, "OCELOT_TRACE",
     [](const Settings& settings) { createTrace(settings.traceFolder, settings.overwrite); }},
    {&Settings::timelineFile, "OCELOT_TIMELINE",
     [](const Settings& settings) {
       createPerfettoFile(settings.timelineFile, settings.overwrite);
     }},
    {&Settings::coverageFile, "OCELOT_COVERAGE",
     [](const Settings& settings) { OutputFile(settings.coverageFile, Mode::Replace).write({}); }},
    {&Settings::blockCountFile, "OCELOT_BLOCK_COUNTS",
     [](const Settings& settings) {
       OutputFile(settings.blockCountFile, Mode::Replace).write(BlockCountTable::kCsvHeader);
     }},
    {&Settings::generatorFolder, "OCELOT_GENERATOR_OUTPUT", prepareTables},
};

}  // namespace

std::span<const SharedOutput> sharedOutputs() { return kSharedOutputs; }

uint32_t joinOutputs(const Settings& settings) {
  if (!settings.traceFolder.empty()) return joinTrace(settings.traceFolder);
  uint32_t process = 0;
  while (!settings.generatorFolder.empty() && !createFolder(claimPath(settings, process)))
    ++process;
  return process;
}

std::unique_ptr<Pipeline> assemblePipeline(const Settings& settings, uint32_t process,
                                           OutputFile (*terminal)(), std::string_view prefix) {
  auto pipeline = std::make_unique<Pipeline>(settings.selection);
  if (!settings.traceFolder.empty())
    pipeline->add(createTraceWriter(settings.traceFolder, process));
  for (const std::string& name : chosenMetrics(settings)) {
    const MetricKind& kind = findMetric(name);
    auto table = settings.generatorFolder.empty()
                     ? textTable(terminal(), fmt::format("{}{}: {}", prefix, name, kind.summary),
                                 kind.columns())
                     : csvTable(OutputFile(tablePath(settings, name), Mode::Append));
    pipeline->add(createMetricConsumer(kind, std::move(table), settings.cache));
  }
  if (!settings.coverageFile.empty()) {
    pipeline->add(createCoverage(OutputFile(settings.coverageFile, Mode::Append)));
  }
  // Last, so that what one of them throws at the end of a launch costs the others nothing.
  for (const std::string& path : settings.plugins) pipeline->add(shareGenerator(loadPlugin(path)));
  return pipeline;
}

}  // namespace ocelot::generators
