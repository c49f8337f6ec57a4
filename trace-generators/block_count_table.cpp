#include "trace-generators/block_count_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "hydrazine/quoting.h"
#include "trace-generators/output/table.h"

namespace ocelot::generators {

void BlockCountTable::add(const transforms::BlockCounters& counters,
                          std::span<const uint64_t> counts) {
  for (const transforms::CountedFunction& function : counters.functions) {
    const auto own = counts.first(function.blocks.size());
    counts = counts.subspan(own.size());
    if (std::ranges::all_of(own, std::logical_not())) continue;

    const auto [first, last] = byName_.equal_range(function.name);
    const auto known = std::find_if(
        first, last, [&](const auto& entry) { return entry.second.function == function; });
    if (known == last) {
      byName_.emplace(function.name, Totals{function, {own.begin(), own.end()}});
    } else {
      std::vector<uint64_t>& sums = known->second.counts;
      std::ranges::transform(sums, own, sums.begin(), std::plus());
    }
  }
}

std::string BlockCountTable::csv() const {
  using hydrazine::csvField;
  std::string text;
  for (const auto& [name, totals] : byName_) {
    for (const transforms::CountedBlock& block : totals.function.blocks) {
      text += fmt::format("{},{},{},{},{},{},{},{}\n", csvField(name), block.index,
                          csvField(block.label), csvField(block.file), block.line, block.ptxLine,
                          block.instructions, totals.counts[block.index]);
    }
  }
  return text;
}

std::string BlockCountTable::text() const {
  std::string text;
  for (const auto& [name, totals] : byName_) {
    std::vector<std::vector<std::string>> rows = {
        {"block", "label", "source", "ptx_line", "instructions", "count"}};
    for (const transforms::CountedBlock& block : totals.function.blocks) {
      const std::string file = std::filesystem::path(block.file).filename();
      rows.push_back({std::to_string(block.index), block.label,
                      block.line == 0 ? "" : fmt::format("{}:{}", file, block.line),
                      std::to_string(block.ptxLine), std::to_string(block.instructions),
                      std::to_string(totals.counts[block.index])});
    }
    text += fmt::format("ocelot: threads that entered each basic block of {}\n{}", name,
                        alignedText(rows, {true, false, false, true, true, true}));
  }
  return text;
}

}  // namespace ocelot::generators
