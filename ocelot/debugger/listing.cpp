#include "ocelot/debugger/listing.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/debugger/scope.h"
#include "ocelot/ir/printer.h"

namespace ocelot::debugger {
namespace {

using hydrazine::fileNameOf;

std::string instructionLine(const ir::Module& module, const ir::Function& function,
                            const ir::Instruction& instruction, bool isCurrent) {
  return fmt::format("{} {:<6} {}", isCurrent ? "=>" : "  ", instruction.line,
                     ir::print(module, function, instruction));
}

}  // namespace

const std::vector<std::string>& Listing::linesOf(const std::string& path) {
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  // The program may have been built elsewhere.
  std::string found = path;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(found, ignored)) found = fileNameOf(path);
  if (!std::filesystem::is_regular_file(found, ignored)) {
    throw hydrazine::Error(path + " is not there, nor in the working folder");
  }
  const std::string text = hydrazine::readText(found);
  std::vector<std::string>& lines = files_[path];
  for (const std::string_view line : hydrazine::split(text, '\n')) {
    lines.emplace_back(line.substr(0, line.find('\r')));
  }
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

std::string Listing::source(const std::string& path, uint32_t first, uint32_t last) {
  const std::vector<std::string>& lines = linesOf(path);
  if (first > lines.size()) {
    throw hydrazine::Error(fmt::format("{} has only {} lines", fileNameOf(path), lines.size()));
  }
  std::string text;
  for (size_t line = first; line <= std::min<size_t>(last, lines.size()); ++line) {
    text += fmt::format("{}{}\t{}", line == first ? "" : "\n", line, lines[line - 1]);
  }
  return text;
}

std::string Listing::sourceLine(const std::string& path, uint32_t line) try {
  return source(path, line, line);
} catch (const hydrazine::Error& error) {
  return fmt::format("{}\t({})", line, error.what());
}

std::string Listing::ptx(const ir::Module& module, const ir::Function& function, uint32_t first,
                         uint32_t last, uint32_t current) {
  std::string text = trace::demangle(function.name) + ':';
  std::pair<std::string, uint32_t> shown;
  std::string labels;
  for (const ir::BasicBlock& block : function.blocks) {
    if (!block.label.empty()) labels += fmt::format("\n{}:", block.label);
    for (const ir::Instruction& instruction : block.instructions) {
      const std::string ownLabels = std::exchange(labels, {});
      if (instruction.line < first || instruction.line > last) continue;
      text += ownLabels;
      const trace::SourcePosition at =
          trace::sourcePositions(module, "", instruction.location).front();
      if (at.line != 0 && shown != std::pair(at.file, at.line)) {
        shown = {at.file, at.line};
        text += fmt::format("\n// {}:{}", fileNameOf(at.file), sourceLine(at.file, at.line));
      }
      text += '\n' + instructionLine(module, function, instruction, instruction.line == current);
    }
  }
  return text;
}

std::string describeInstruction(const ir::Module& module, const Frame& frame) {
  const ir::Function& written = sourceOf(module, frame.function->name);
  for (const ir::BasicBlock& block : written.blocks) {
    for (const ir::Instruction& each : block.instructions) {
      if (each.line == frame.instruction->line) return instructionLine(module, written, each, true);
    }
  }
  return instructionLine(module, *frame.function, *frame.instruction, true);
}

std::string describe(const Frame& frame) {
  const trace::SourcePosition& at = frame.source;
  const std::string name = at.function.empty() ? "??" : trace::withoutSignature(at.function);
  return at.line != 0 ? fmt::format("{} at {}:{}", name, fileNameOf(at.file), at.line)
                      : fmt::format("{} at PTX line {}", name, frame.instruction->line);
}

}  // namespace ocelot::debugger
