#include <fmt/core.h>

#include "hydrazine/quoting.h"
#include "hydrazine/text.h"
#include "ocelot/tools/tracing/sources.h"
#include "ocelot/tools/tracing/views.h"
#include "trace-generators/output/table.h"

namespace ocelot::tools {
namespace {

using generators::ratio;
using generators::textOf;

constexpr size_t kShownLines = 5;
constexpr size_t kWidestCode = 60;
constexpr size_t kWidestName = 160;

std::string shortened(std::string_view text, size_t most) {
  return hydrazine::printable(text.size() <= most ? text : std::string(text, 0, most - 3) + "...");
}

std::string countText(uint64_t count) { return count == 0 ? "-" : std::to_string(count); }

std::vector<std::string> rowOf(std::string place, const Totals& totals, std::string_view code) {
  const generators::Executions& instructions = totals.instructions;
  const uint64_t lanes = 32 * instructions.warps;
  return {std::move(place),
          std::to_string(instructions.warps),
          lanes == 0 ? "-" : fmt::format("{}%", (100 * instructions.threads + lanes / 2) / lanes),
          countText(totals.branches.splits),
          countText(totals.global.actual),
          countText(totals.global.excess()),
          countText(totals.shared.actual),
          countText(totals.shared.excess()),
          shortened(hydrazine::trim(code), kWidestCode)};
}

std::string headingOf(const KernelProfile& kernel, const Totals& totals) {
  std::string text = fmt::format(
      "{}\n  {} grid {}, block {}", shortened(kernel.code().name(), kWidestName),
      kernel.launches == 1 ? "1 launch:"
                           : fmt::format("{} launches, the first with", kernel.launches),
      shapeText(kernel.first.grid), shapeText(kernel.first.block));
  if (kernel.unfinishedLaunches != 0) {
    text += fmt::format("; {} did not complete", kernel.unfinishedLaunches);
  }
  if (totals.flops != 0 && totals.globalBytes() != 0) {
    text += fmt::format("; {} FLOP per byte", textOf(ratio(totals.flops, totals.globalBytes())));
  }
  return text + '\n';
}

std::string kernelText(const KernelProfile& kernel, Sources& sources) {
  const Totals totals = kernel.totals();
  std::vector<std::vector<std::string>> rows = {
      {"", "warp", "active", "divergent", "global", "excess", "shared", "bank", ""},
      {"", "instr.", "lanes", "branches", "sectors", "sectors", "wavefronts", "conflicts", ""},
      rowOf("whole kernel", totals, "")};
  for (const KernelProfile::Line& line : kernel.worstLines(kShownLines)) {
    const trace::KernelCode::Instruction& first = kernel.code().instructions[line.pc];
    rows.push_back(
        first.line == 0
            ? rowOf(fmt::format("PTX line {}", first.ir->line), line.totals, first.text)
            : rowOf(fmt::format("{}:{}", hydrazine::printable(baseName(first.file)), first.line),
                    line.totals, sources.line(first.file, first.line)));
  }
  std::vector<bool> isNumeric(rows.front().size(), true);
  isNumeric.front() = isNumeric.back() = false;
  return headingOf(kernel, totals) + generators::alignedText(rows, isNumeric) + '\n';
}

}  // namespace

std::string shapeText(const trace::Coordinates& shape) {
  const auto [x, y, z] = shape;
  if (z != 1) return fmt::format("{}x{}x{}", x, y, z);
  return y != 1 ? fmt::format("{}x{}", x, y) : std::to_string(x);
}

std::string profileText(const Profile& profile) {
  if (profile.launches().empty()) return "No kernel was launched, or none that was selected.\n";
  Sources sources;
  std::string text;
  bool lacksLines = false;
  for (const KernelProfile* kernel : profile.kernels()) {
    text += kernelText(*kernel, sources);
    lacksLines |= kernel->code().module->locations.empty();
  }
  return text + (lacksLines ? "Compile with -lineinfo to see source lines.\n" : "");
}

}  // namespace ocelot::tools
