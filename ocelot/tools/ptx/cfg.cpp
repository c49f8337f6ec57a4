#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "hydrazine/quoting.h"
#include "ocelot/analysis/loops.h"
#include "ocelot/ir/print_declaration.h"
#include "ocelot/tools/ptx/commands.h"
#include "ocelot/tools/ptx/output.h"
#include "ocelot/tools/ptx/selection.h"
#include "ocelot/tools/ptx/subject.h"

namespace ocelot::tools::ptx {
namespace {

using hydrazine::dotString;

/// Graphviz refuses a quoted string of more than 16 KB, but joins any number with `+`.
std::string blockLabel(const Subject& subject, const ir::BasicBlock& block, bool brief) {
  if (brief) return dotString(block.label);
  std::string label = dotString(block.label + ":\n");
  for (const ir::Instruction& instruction : block.instructions) {
    label += "\n      + " + dotString("  " + subject.print(instruction) + '\n');
  }
  return label;
}

/// "%p1" or "!%p1" for an edge that a guarded instruction decides on; otherwise empty.
std::string conditionOf(const ir::Function& function, ir::BlockId from, ir::BlockId to) {
  const std::vector<ir::Instruction>& code = function.blocks[from].instructions;
  if (code.empty() || !code.back().guard || !code.back().does(ir::Terminates)) return {};
  const bool isTaken = std::ranges::any_of(code.back().operands, [&](const ir::Operand& each) {
    return each.kind == ir::Operand::Kind::Label && each.id == to;
  });
  if (isTaken && to == from + 1) return {};
  const auto [predicate, negated] = *code.back().guard;
  return (negated == isTaken ? "!" : "") + ir::identifier(function.registers[predicate].name);
}

/// The labels of the blocks whose last instruction can split a warp.
std::set<std::string> divergentBlocks(const WarpView& warp) {
  std::set<std::string> labels;
  for (ir::BlockId id = 0; id < warp.function.blocks.size(); ++id) {
    if (warp.divergence.frontiers().isDivergent(id)) labels.insert(warp.function.blocks[id].label);
  }
  return labels;
}

std::string drawFunction(Subject& subject, size_t number, bool brief) {
  const ir::Function& function = subject.function;
  const auto& flow = subject.analyses.get<analysis::ControlFlow>();
  const auto& loops = subject.analyses.get<analysis::Loops>();
  const std::set<std::string> divergent = divergentBlocks(subject.warp());
  std::string text = fmt::format("  subgraph cluster{} {{\n    label={};\n", number,
                                 dotString(shortName(function)));
  for (ir::BlockId id = 0; id < function.blocks.size(); ++id) {
    text += fmt::format("    f{}b{} [label={}{}];\n", number, id,
                        blockLabel(subject, function.blocks[id], brief),
                        flow.canLeave[id] ? ", peripheries=2" : "");
    for (const ir::BlockId next : flow.successors[id]) {
      text += fmt::format("    f{0}b{1} -> f{0}b{2} [label={3}{4}{5}];\n", number, id, next,
                          dotString(conditionOf(function, id, next)),
                          divergent.contains(function.blocks[id].label) ? ", color=red" : "",
                          loops.isBackEdge(id, next) ? ", style=dashed" : "");
    }
  }
  return text + "  }\n";
}

}  // namespace

int drawControlFlow(const Options& options) {
  std::string text = "digraph functions {\n  node [shape=box, fontname=monospace];\n";
  size_t number = 0;
  forEachSubject(options, [&](Subject& subject, const Source&) {
    text += drawFunction(subject, number++, options.brief);
  });
  writeOutput(options, text + "}\n");
  return 0;
}

}  // namespace ocelot::tools::ptx
