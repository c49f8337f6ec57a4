#include <fmt/core.h>

#include "hydrazine/quoting.h"
#include "ocelot/tools/tracing/sources.h"
#include "ocelot/tools/tracing/views.h"

namespace ocelot::tools {
namespace {

using hydrazine::dotString;

std::string blockLabel(const KernelProfile& kernel, const trace::KernelCode::Block& block,
                       Sources& sources) {
  const generators::Executions& visits = kernel.counts.executions[block.begin];
  std::string label = fmt::format("{}{}{} warps, {} threads\n", block.label,
                                  block.label.empty() ? "" : ": ", visits.warps, visits.threads);
  const trace::KernelCode::Instruction* previous = nullptr;
  for (uint32_t pc = block.begin; pc < block.end; ++pc) {
    const trace::KernelCode::Instruction& instruction = kernel.code().instructions[pc];
    if (instruction.line != 0 &&
        (!previous || previous->line != instruction.line || previous->file != instruction.file)) {
      label += fmt::format("// {}:{} {}\n", baseName(instruction.file), instruction.line,
                           sources.line(instruction.file, instruction.line));
    }
    label += "  " + instruction.text + '\n';
    previous = &instruction;
  }
  return label;
}

}  // namespace

std::string profileDot(const Profile& profile) {
  Sources sources;
  std::string text = "digraph kernels {\n  node [shape=box, fontname=monospace];\n";
  size_t number = 0;
  for (const KernelProfile* kernel : profile.kernels()) {
    const trace::KernelCode& code = kernel->code();
    text += fmt::format("  subgraph cluster{} {{\n    label={};\n", number, dotString(code.name()));
    for (size_t index = 0; index < code.blocks.size(); ++index) {
      const trace::KernelCode::Block& block = code.blocks[index];
      const trace::KernelCode::Function& function = code.functions[block.function];
      const bool beginsCallee = block.function != 0 && block.begin == function.begin;
      const bool diverges = kernel->counts.executions[block.end - 1].splits != 0 &&
                            generators::isBranch(*code.instructions[block.end - 1].ir);
      const std::string label =
          (beginsCallee ? function.name + '\n' : "") + blockLabel(*kernel, block, sources);
      text += fmt::format("    k{}b{} [label={}];\n", number, index, dotString(label));
      for (const uint32_t successor : block.successors) {
        text += fmt::format("    k{0}b{1} -> k{0}b{2}{3};\n", number, index, successor,
                            diverges ? " [color=red]" : "");
      }
    }
    text += "  }\n";
    ++number;
  }
  return text + "}\n";
}

}  // namespace ocelot::tools
