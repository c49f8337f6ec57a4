#include <fmt/core.h>

#include <boost/program_options.hpp>
#include <iostream>
#include <set>

#include "hydrazine/error.h"
#include "hydrazine/quoting.h"
#include "hydrazine/text.h"
#include "ocelot/ir/printer.h"
#include "ocelot/runtime/configuration.h"
#include "ocelot/tools/command_line.h"
#include "ocelot/tools/tracing/reading.h"
#include "ocelot/tools/tracing/views.h"
#include "ocelot/tools/verbs.h"
#include "ocelot/trace/source.h"
#include "trace-generators/assembly.h"
#include "trace-generators/metrics/metric.h"
#include "trace-generators/selection.h"

namespace ocelot::tools {
namespace {

namespace po = boost::program_options;
using generators::OutputFile;
using generators::StoredTrace;
using hydrazine::Error;

constexpr const char* kTraceUsage = R"(Usage: ocelot trace summary|export|report [OPTIONS] DIR

Reads what `ocelot run --trace DIR` has recorded.

  summary   list the launches, and say whether the trace is whole
  export    write a table as CSV or JSON Lines, the control flow as DOT, or the PTX
  report    run generators and plug-ins on it; with none named, print the profile

Examples:
  ocelot trace summary DIR
  ocelot trace export DIR --table accesses --kernel 'reduce*' -o accesses.csv
  ocelot trace report DIR --generators memory,cache --l1-size 64K

)";

/// An option that stands for a flag of `ocelot run`.
struct SettingOption {
  const char* name;
  std::string_view flag;
};

constexpr SettingOption kFilterOptions[] = {
    {"kernel", "trace-kernel"}, {"launch", "trace-launch"}, {"block", "trace-block"}};
constexpr const char* kCacheOptions[] = {"l1-size", "l1-ways", "l2-size", "l2-ways", "line-size"};
constexpr const char* kReportOptions[] = {"generators", "generator-output", "plugin", "coverage"};

struct Request {
  std::string folder;
  runtime::Configuration configuration;
  std::string table = "instructions";
  std::string format;
  std::string output;
  std::string json;
  std::string html;

  const generators::Settings& settings() const { return configuration.tracing; }
};

void addSetting(po::options_description& options, Request& request, const SettingOption& option) {
  const runtime::Setting& setting =
      *std::ranges::find(runtime::settings(), option.flag, &runtime::Setting::flag);
  const auto apply = [&, origin = std::string("--") + option.name](const std::string& value) {
    setting.apply(request.configuration, value, origin);
  };
  options.add_options()(
      option.name,
      po::value<std::string>()->value_name(std::string(setting.valueName))->notifier(apply),
      std::string(setting.help).c_str());
}

struct TraceOptions {
  explicit TraceOptions(Request& request) {
    for (const SettingOption& option : kFilterOptions) addSetting(filters, request, option);
    for (const char* name : kCacheOptions) addSetting(cache, request, {name, name});
    for (const char* name : kReportOptions) addSetting(report, request, {name, name});
    auto add = exporting.add_options();
    add("table", po::value(&request.table)->value_name("NAME"),
        "any generator (default: instructions)");
    add("format", po::value(&request.format)->value_name("NAME"),
        "csv, jsonl, dot or ptx (default: the extension of the output, or csv)");
    add("output,o", po::value(&request.output)->value_name("FILE"), "in place of standard output");
    report.add_options()("json", po::value(&request.json)->value_name("FILE"),
                         "write the counters of each launch")(
        "html", po::value(&request.html)->value_name("FILE"), "write a report for a browser");
  }

  po::options_description filters{"Filters", 100};
  po::options_description exporting{"Options of export", 100};
  po::options_description report{"Options of report", 100};
  po::options_description cache{"For the cache generator", 100};
};

void printTraceHelp(const TraceOptions& options) {
  std::cout << kTraceUsage << options.filters << '\n'
            << options.exporting << '\n'
            << options.report << '\n'
            << options.cache << "\nGenerators:\n";
  for (const generators::MetricKind* kind : generators::metricKinds()) {
    std::cout << fmt::format("  {:<19}{}\n", kind->name, kind->summary);
  }
}

bool isSelected(const Request& request, const StoredTrace::Launch& stored) {
  return generators::selectsLaunch(request.settings().selection, stored.symbol,
                                   stored.launch.number);
}

int summarise(const Request& request, StoredTrace& trace) {
  std::vector<std::vector<std::string>> rows = {
      {"launch", "stream", "grid", "block", "warp instructions", "bytes", "outcome", "kernel"}};
  uint64_t events = 0;
  for (const StoredTrace::Launch& stored : trace.launches()) {
    events += stored.events;
    if (!isSelected(request, stored)) continue;
    const trace::KernelLaunch& launch = stored.launch;
    rows.push_back({generators::labelOf(launch), std::to_string(launch.stream),
                    shapeText(launch.grid), shapeText(launch.block), std::to_string(stored.events),
                    std::to_string(stored.fileBytes),
                    std::string(generators::nameOf(launch.outcome)),
                    hydrazine::printable(trace::withoutSignature(trace::demangle(stored.symbol)))});
  }
  OutputFile::standardOutput().write(
      fmt::format("{}\nProcesses:          {}\nLaunches:           {}\nWarp instructions:  {}\n"
                  "Bytes:              {} ({} per warp instruction)\nComplete:           {}\n",
                  generators::alignedText(rows, {true, true, true, true, true, true, false, false}),
                  trace.processes(), trace.launches().size(), events, trace.bytes(),
                  generators::textOf(generators::ratio(trace.bytes(), events)),
                  trace.gaps().empty() ? "yes" : "no"));
  return 0;
}

std::string exportFormatOf(const Request& request) {
  const std::set<std::string_view> formats = {"csv", "jsonl", "dot", "ptx"};
  if (request.format.empty()) {
    const std::string extension =
        hydrazine::lowerCase(request.output.substr(request.output.rfind('.') + 1));
    if (extension == "json" || extension == "ndjson") return "jsonl";
    return formats.contains(extension) ? extension : "csv";
  }
  if (formats.contains(request.format)) return request.format;
  throw Error(fmt::format("--format is '{}': expected csv, jsonl, dot or ptx", request.format));
}

/// Each module has its own header, so only the text of one alone can be compiled.
void exportPtx(const Request& request, StoredTrace& trace, OutputFile& file) {
  std::set<uint64_t> written;
  for (const StoredTrace::Launch& stored : trace.launches()) {
    if (isSelected(request, stored) && written.insert(stored.module).second) {
      file.write(ir::print(*trace.codeOf(stored)->module));
    }
  }
}

int exportTrace(const Request& request, StoredTrace& trace) {
  const std::string format = exportFormatOf(request);
  const generators::MetricKind& kind = generators::findMetric(request.table);
  OutputFile file = request.output.empty() || request.output == "-"
                        ? OutputFile::standardOutput()
                        : OutputFile(request.output, OutputFile::Mode::Replace);
  if (format == "ptx") {
    exportPtx(request, trace, file);
    return 0;
  }
  generators::Pipeline pipeline(request.settings().selection);
  if (format == "dot") {
    const auto counts = std::make_shared<Profile>();
    pipeline.add(counts);
    const int status = runPipeline(trace, pipeline);
    file.write(profileDot(*counts));
    return status;
  }
  if (format == "csv") file.write(generators::csvHeader(kind.columns()));
  auto table = format == "csv" ? generators::csvTable(std::move(file))
                               : generators::jsonLinesTable(std::move(file), kind.columns());
  pipeline.add(createMetricConsumer(kind, std::move(table), request.settings().cache));
  return runPipeline(trace, pipeline);
}

int report(const Request& request, StoredTrace& trace) {
  const generators::Settings& settings = request.settings();
  for (const generators::SharedOutput& output : generators::sharedOutputs()) {
    if (!(settings.*output.path).empty()) output.prepare(settings);
  }
  const auto pipeline = assemblePipeline(settings, 0, OutputFile::standardOutput, "");
  ProfileFiles files(request.json, request.html);
  const bool printsProfile = pipeline->empty();
  const auto counts = std::make_shared<Profile>();
  if (printsProfile || files.any()) pipeline->add(counts);
  const int status = runPipeline(trace, *pipeline);
  files.write(*counts);
  if (printsProfile) OutputFile::standardOutput().write(profileText(*counts));
  return status;
}

}  // namespace

int readTrace(const Arguments& arguments) {
  Request request;
  const TraceOptions groups(request);
  if (std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") != 0) {
    printTraceHelp(groups);
    return 0;
  }
  po::options_description options;
  options.add_options()("folder", po::value(&request.folder));
  options.add(groups.filters);
  const std::string action = arguments.empty() ? "" : arguments.front();
  auto* perform = summarise;
  if (action == "export" || action == "report") {
    options.add(action == "export" ? groups.exporting : groups.report).add(groups.cache);
    perform = action == "export" ? exportTrace : report;
  } else if (action != "summary") {
    throw Error("expected summary, export or report; see `ocelot trace --help`");
  }
  po::variables_map values;
  po::store(parserFor(Arguments(arguments.begin() + 1, arguments.end()), options)
                .positional(po::positional_options_description().add("folder", 1))
                .run(),
            values);
  // The caches are those that a run would have, but what to run is only what is asked for here.
  request.configuration.tracing.cache =
      runtime::loadConfiguration([](std::string_view /*warning*/) {}).tracing.cache;
  po::notify(values);
  if (request.folder.empty()) throw Error("no trace is named; see `ocelot trace --help`");
  generators::checkCacheSettings(request.settings().cache);

  StoredTrace trace(request.folder);
  warnOfGaps(trace);
  return perform(request, trace);
}

}  // namespace ocelot::tools
