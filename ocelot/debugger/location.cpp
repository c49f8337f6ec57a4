#include "ocelot/debugger/location.h"

#include <algorithm>

#include "hydrazine/error.h"
#include "ocelot/debugger/words.h"
#include "ocelot/trace/source.h"

namespace ocelot::debugger {
namespace {

using hydrazine::Error;

template <typename Visit>
void forEachInstruction(const ir::Module& module, Visit visit) {
  for (const ir::Function& function : module.functions) {
    for (const ir::BasicBlock& block : function.blocks) {
      for (const ir::Instruction& instruction : block.instructions) visit(function, instruction);
    }
  }
}

uint32_t parseLine(std::string_view text) {
  const uint32_t line = parseNumber(text, "a line number");
  if (line == 0) throw Error("lines are numbered from 1");
  return line;
}

void lower(std::optional<uint32_t>& least, uint32_t line) {
  least = std::min(least.value_or(line), line);
}

}  // namespace

bool FunctionName::matches(const std::string& symbol) const {
  if (const auto known = answers_.find(symbol); known != answers_.end()) return known->second;
  return answers_[symbol] = !symbol.empty() && trace::isNamed(symbol, pattern_);
}

Location parseLocation(std::string_view text, const ir::Module& module, const std::string& file) {
  if (text.starts_with("ptx:") || text.starts_with("ptx ")) {
    return PtxLine{&module, parseLine(text.substr(4))};
  }
  if (text.find_first_of("+-0123456789") == 0 && text.find(':') == text.npos) {
    const uint32_t line = parseLine(text);
    if (file.empty())
      throw Error("there are no source lines; compile with -lineinfo, or use ptx:LINE");
    return SourceLine{file, line};
  }
  const size_t colon = text.rfind(':');
  if (colon == 0) throw Error("expected a file's name before the colon");
  if (colon == text.npos || text[colon - 1] == ':') return FunctionName(std::string(text));
  return SourceLine{std::string(text.substr(0, colon)), parseLine(text.substr(colon + 1))};
}

std::optional<std::string> findFile(const ir::Module& module, std::string_view name) {
  const auto found = std::ranges::find_if(
      module.files, [&](const std::string& path) { return isFileNamed(path, name); });
  return found == module.files.end() ? std::nullopt : std::optional(*found);
}

std::optional<uint32_t> lineWithCode(const ir::Module& module, const SourceLine& from) {
  std::optional<uint32_t> least;
  forEachInstruction(module, [&](const ir::Function&, const ir::Instruction& instruction) {
    findInlined(module, instruction.location, [&](const ir::Location& place) {
      if (place.line >= from.line && isFileNamed(module.files[place.file], from.file)) {
        lower(least, place.line);
      }
      return false;
    });
  });
  return least;
}

std::optional<uint32_t> lineWithCode(const PtxLine& from) {
  std::optional<uint32_t> least;
  forEachInstruction(*from.module, [&](const ir::Function&, const ir::Instruction& instruction) {
    if (instruction.line >= from.line) lower(least, instruction.line);
  });
  return least;
}

bool hasFunction(const ir::Module& module, const FunctionName& name) {
  const auto isCalled = [&](const ir::Function& each) {
    return each.isDefined() && name.matches(each.name);
  };
  const auto isInlined = [&](const ir::Location& each) {
    return name.matches(each.inlinedFunction);
  };
  return std::ranges::any_of(module.functions, isCalled) ||
         std::ranges::any_of(module.locations, isInlined);
}

std::optional<SourceLine> startOf(const ir::Module& module, const FunctionName& name) {
  std::optional<SourceLine> start;
  forEachInstruction(module, [&](const ir::Function& function, const ir::Instruction& instruction) {
    findInlined(module, instruction.location, [&](const ir::Location& place) {
      const std::string& symbol = place.inlinedAt != 0 ? place.inlinedFunction : function.name;
      if (!start && place.line != 0 && name.matches(symbol)) {
        start = {module.files[place.file], place.line};
      }
      return start.has_value();
    });
  });
  return start;
}

}  // namespace ocelot::debugger
