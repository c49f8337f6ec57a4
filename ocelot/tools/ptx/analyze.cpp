#include <fmt/format.h>

#include <algorithm>

#include "hydrazine/quoting.h"
#include "hydrazine/text.h"
#include "ocelot/tools/ptx/commands.h"
#include "ocelot/tools/ptx/output.h"
#include "ocelot/tools/ptx/tables.h"
#include "ocelot/trace/source.h"

namespace ocelot::tools::ptx {
namespace {

constexpr int kAnalysisJsonVersion = 1;

struct Analysis {
  std::string_view name;
  std::string_view summary;
  Table (*table)(Subject& subject);
  /// The original Ocelot's, without their ending "Analysis". Some stand for several of ours.
  std::string_view classicNames;
};

constexpr Analysis kAnalyses[] = {
    {"dominators", "the nearest block on every path to each block", dominatorTable,
     "DominatorTree"},
    {"post-dominators", "the nearest block on every path from each block", postDominatorTable,
     "PostDominatorTree"},
    {"loops", "loops, their nesting and their exits", loopTable, "Loop Cycle"},
    {"control-dependence", "the branches that decide whether a block runs", controlDependenceTable,
     "Dependence"},
    {"call-graph", "callees, recursion and calls through pointers", callTable},
    {"liveness", "the registers that are live into and out of each block", livenessTable,
     "DataflowGraph"},
    {"register-pressure", "the most registers that are live at once", pressureTable},
    {"def-use", "the instructions that may read each result", defUseTable,
     "DataDependence Dependence"},
    {"ssa", "the code in static single assignment form", ssaTable, "DataflowGraph"},
    {"alias", "the accesses that may touch the same bytes", aliasTable,
     "SimpleAlias MemoryDependence Dependence"},
    {"divergence", "how values differ across a warp, and which branches split it", divergenceTable},
    {"affine-addresses", "the distance between the addresses of neighbouring lanes", addressTable,
     "Affine"},
    {"thread-frontiers", "where the other lanes may wait while a block runs", frontierTable,
     "ThreadFrontier ConvergentRegion"},
};

constexpr std::string_view kClassicAnalysesLacking =
    "ControlTree Structural HammockGraph SafeRegion";

/// Makes "post-dominator-tree" and "PostDominatorTreeAnalysis" the same.
std::string spellingOf(std::string_view name) {
  constexpr std::string_view kEnding = "analysis";
  std::string text = hydrazine::lowerCase(hydrazine::trim(name));
  std::erase_if(text, [](char letter) { return letter == '-' || letter == '_'; });
  return text.ends_with(kEnding) ? text.substr(0, text.size() - kEnding.size()) : text;
}

bool isAmong(std::string_view name, std::string_view names) {
  return !names.empty() &&
         std::ranges::count(hydrazine::split(names, ' '), spellingOf(name), spellingOf) != 0;
}

std::vector<const Analysis*> chooseAnalyses(const std::vector<std::string>& lists) {
  const std::string joined = lists.empty() ? "all" : fmt::to_string(fmt::join(lists, ","));
  std::vector<const Analysis*> chosen;
  for (const std::string_view name : hydrazine::split(joined, ',')) {
    bool known = false;
    for (const Analysis& each : kAnalyses) {
      if (name != "all" && !isAmong(name, each.name) && !isAmong(name, each.classicNames)) continue;
      known = true;
      if (std::ranges::count(chosen, &each) == 0) chosen.push_back(&each);
    }
    if (known) continue;
    throw UsageError(fmt::format("{} '{}'; see `ocelot ptx analyze --list`",
                                 isAmong(name, kClassicAnalysesLacking)
                                     ? "this version lacks the classic analysis"
                                     : "there is no analysis",
                                 name));
  }
  return chosen;
}

std::string listAnalyses() {
  std::string text;
  for (const Analysis& each : kAnalyses) {
    text += fmt::format("{}\n    {}\n", each.name, each.summary);
    if (each.classicNames.empty()) continue;
    text +=
        fmt::format("    also: {}\n", fmt::join(hydrazine::split(each.classicNames, ' '), ", "));
  }
  return text;
}

std::string functionAsText(Subject& subject, const std::vector<const Analysis*>& chosen) {
  std::string text = fmt::format("{} {} in {}\n", subject.function.isKernel ? "kernel" : "function",
                                 trace::demangle(subject.function.name), subject.module.name);
  for (const Analysis* each : chosen) {
    text += fmt::format("  {}\n{}", each->name, each->table(subject).text("    "));
  }
  return text;
}

std::string functionAsJson(Subject& subject, const Source& source,
                           const std::vector<const Analysis*>& chosen) {
  using hydrazine::jsonString;
  Names members;
  for (const Analysis* each : chosen) {
    members.push_back(fmt::format("\n\"{}\": {}", each->name, each->table(subject).json()));
  }
  return fmt::format(
      R"({{"name": {}, "kernel": {}, "file": {}, "module": {}, "target": {}, "analyses": {{{}}}}})",
      jsonString(subject.function.name), subject.function.isKernel, jsonString(source.file),
      source.number, jsonString(source.target), fmt::join(members, ","));
}

}  // namespace

int analyze(const Options& options) {
  if (options.list) {
    writeOutput(options, listAnalyses());
    return 0;
  }
  const std::vector<const Analysis*> chosen = chooseAnalyses(options.analyses);
  Names functions;
  forEachSubject(options, [&](Subject& subject, const Source& source) {
    functions.push_back(options.json ? functionAsJson(subject, source, chosen)
                                     : functionAsText(subject, chosen));
  });
  writeOutput(options, options.json ? fmt::format("{{\"version\": {}, \"functions\": [\n{}]}}\n",
                                                  kAnalysisJsonVersion, fmt::join(functions, ",\n"))
                                    : fmt::to_string(fmt::join(functions, "\n")));
  return 0;
}

}  // namespace ocelot::tools::ptx
