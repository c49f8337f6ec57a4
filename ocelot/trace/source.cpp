#include "ocelot/trace/source.h"

#include <fnmatch.h>

#include <algorithm>
#include <boost/core/demangle.hpp>

namespace ocelot::trace {
namespace {

/// How much deeper in brackets a character leads, read from right to left.
int nestingFromRight(char letter) {
  constexpr std::string_view kClosing = ")>}]";
  constexpr std::string_view kOpening = "(<{[";
  return int{kClosing.find(letter) != kClosing.npos} - int{kOpening.find(letter) != kOpening.npos};
}

}  // namespace

std::vector<SourcePosition> sourcePositions(const ir::Module& module, const std::string& function,
                                            uint32_t location) {
  std::vector<SourcePosition> positions;
  // The count also ends a cycle, which only a module that was not parsed can have.
  while (location != 0 && positions.size() < module.locations.size()) {
    const ir::Location& place = module.locations.at(location - 1);
    const std::string& file = module.files.at(place.file);
    SourcePosition& position = positions.emplace_back();
    position.function = demangle(place.inlinedFunction);
    if (place.line != 0 && !file.empty()) {
      position.file = file;
      position.line = place.line;
      position.column = place.column;
    }
    location = place.inlinedAt;
  }
  if (positions.empty()) positions.emplace_back();
  positions.back().function = demangle(function);
  return positions;
}

std::string demangle(const std::string& name) {
  return name.starts_with("_Z") ? boost::core::demangle(name.c_str()) : name;
}

std::string withoutSignature(const std::string& demangled) {
  const size_t closing = demangled.rfind(')');
  if (closing == demangled.npos) return demangled;
  size_t end = closing;
  for (int depth = 1; depth != 0 && end != 0;) {
    const char letter = demangled[--end];
    depth += int{letter == ')'} - int{letter == '('};
  }
  // Only a template has its return type in its name.
  size_t begin = end != 0 && demangled[end - 1] == '>' ? end : 0;
  for (int depth = 0; begin != 0 && (depth != 0 || demangled[begin - 1] != ' ');) {
    depth += nestingFromRight(demangled[--begin]);
  }
  return begin == end ? demangled : demangled.substr(begin, end - begin);
}

std::vector<std::string> namesOf(const std::string& symbol) {
  const std::string demangled = demangle(symbol);
  const std::string name = withoutSignature(demangled);
  std::string untemplated;
  int depth = 0;
  for (const char letter : name) {
    depth += int{letter == '<'};
    if (depth == 0) untemplated += letter;
    depth -= int{letter == '>' && depth != 0};
  }
  return {symbol, demangled, name, untemplated, untemplated.substr(untemplated.rfind(':') + 1)};
}

bool isNamed(const std::string& symbol, const std::string& pattern) {
  return std::ranges::any_of(namesOf(symbol), [&](const std::string& name) {
    return name == pattern || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  });
}

}  // namespace ocelot::trace
