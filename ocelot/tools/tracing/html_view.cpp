// The page is drawn by its script, from JSON that is put into it here.

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "hydrazine/quoting.h"
#include "ocelot/tools/tracing/sources.h"
#include "ocelot/tools/tracing/views.h"
#include "trace-generators/metrics/metric.h"

namespace ocelot::tools {
namespace {

using hydrazine::jsonString;
using trace::KernelCode;

// The build makes each file of page/ a string literal.
constexpr std::string_view kPage =
#include "page/report.html.inc"
    ;
constexpr std::string_view kStyle =
#include "page/report.css.inc"
    ;
constexpr std::string_view kScripts[] = {
#include "page/drawing.js.inc"
    ,
#include "page/flow_graph.js.inc"
    ,
#include "page/pictures.js.inc"
    ,
#include "page/report.js.inc"
};

/// Source lines shown on either side of one that has instructions.
constexpr uint32_t kContextLines = 3;

template <typename Items, typename Format>
std::string jsonArray(const Items& items, Format format) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : ",").append(format(item));
  return '[' + text + ']';
}

/// The lines that have instructions, by file.
using UsedLines = std::map<std::string_view, std::set<uint32_t>>;

std::string fileJson(const UsedLines::value_type& file, Sources& sources) {
  const auto& [path, used] = file;
  std::set<uint32_t> shown = used;
  for (const uint32_t line : used) {
    const size_t last = std::min(size_t{line} + kContextLines, sources.linesOf(path).size());
    for (uint32_t near = line - std::min(line - 1, kContextLines); near <= last; ++near) {
      shown.insert(near);
    }
  }
  const auto lineJson = [&](uint32_t line) {
    return fmt::format("[{},{}]", line, jsonString(sources.line(file.first, line)));
  };
  return fmt::format(R"({{"path":{},"found":{},"lines":{}}})", jsonString(path),
                     !sources.linesOf(path).empty(), jsonArray(shown, lineJson));
}

/// The order is that of `FIELDS` in report.js.
std::string instructionJson(const KernelProfile& kernel, const UsedLines& files,
                            const KernelCode::Instruction& instruction) {
  Totals totals;
  totals.add(kernel.code(), kernel.counts, &instruction - kernel.code().instructions.data());
  const auto file =
      instruction.line == 0 ? -1 : std::distance(files.begin(), files.find(instruction.file));
  const uint64_t counts[] = {totals.instructions.warps, totals.instructions.threads,
                             totals.branches.splits,    totals.global.requests,
                             totals.global.actual,      totals.global.excess(),
                             totals.shared.actual,      totals.shared.excess()};
  return fmt::format("[{},{},{},{},{},{}]", jsonString(instruction.text), instruction.block, file,
                     instruction.line, instruction.ir->line, fmt::join(counts, ","));
}

std::string blockJson(const KernelCode::Block& block) {
  return fmt::format(R"({{"begin":{},"end":{},"function":{},"label":{},"successors":[{}]}})",
                     block.begin, block.end, block.function, jsonString(block.label),
                     fmt::join(block.successors, ","));
}

std::string sampleJson(const KernelCode& code, uint32_t pc, const Sample& sample) {
  const trace::MemoryRequest& request = sample.request;
  return fmt::format(
      R"({{"pc":{},"space":"{}","access":"{}","bytes":{},"lanes":{},"addresses":[{}],)"
      R"("phaseLanes":{},"actual":{},"ideal":{},"block":[{}],"warp":{}}})",
      pc, ir::nameOf(request.space), generators::nameOf(request.kind), request.bytes, request.lanes,
      fmt::join(request.addresses, ","),
      generators::phaseLanes(request, code.instructions[pc].ir->opcode()), sample.cost.actual,
      sample.cost.ideal, fmt::join(sample.block, ","), sample.warp);
}

std::string kernelJson(const KernelProfile& kernel, Sources& sources) {
  const KernelCode& code = kernel.code();
  UsedLines files;
  for (const KernelCode::Instruction& instruction : code.instructions) {
    if (instruction.line != 0) files[instruction.file].insert(instruction.line);
  }
  return fmt::format(
      R"({{"name":{},"launches":{},"unfinished":{},"grid":"{}","block":"{}",{},"functions":{},)"
      R"("files":{},"blocks":{},"instructions":{},"samples":{}}})",
      jsonString(code.name()), kernel.launches, kernel.unfinishedLaunches,
      shapeText(kernel.first.grid), shapeText(kernel.first.block), jsonMembersOf(kernel.totals()),
      jsonArray(code.functions, [](const auto& function) { return jsonString(function.name); }),
      jsonArray(files, [&](const auto& file) { return fileJson(file, sources); }),
      jsonArray(code.blocks, blockJson),
      jsonArray(code.instructions,
                [&](const auto& each) { return instructionJson(kernel, files, each); }),
      jsonArray(kernel.samples,
                [&](const auto& each) { return sampleJson(code, each.first, each.second); }));
}

}  // namespace

std::string profileHtml(const Profile& profile) {
  Sources sources;
  std::string data = jsonArray(
      profile.kernels(), [&](const KernelProfile* kernel) { return kernelJson(*kernel, sources); });
  // Only this character could end the element that holds the data.
  boost::replace_all(data, "<", "\\u003c");
  return fmt::format(fmt::runtime(kPage), fmt::arg("style", kStyle), fmt::arg("data", data),
                     fmt::arg("script", fmt::to_string(fmt::join(kScripts, "\n"))));
}

}  // namespace ocelot::tools
