#include "ocelot/checkers/report/suppressions.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "hydrazine/error.h"
#include "hydrazine/text.h"

namespace ocelot::checkers {
namespace {

using hydrazine::Error;

/// docs/checkers.md gives the reason for each.
constexpr std::string_view kBuiltIn = R"(
race/volatile: cub::*
race/volatile: thrust::*
init/branch: thrust::*::__set_operations::*
init/branch: cub::*::TilePrefixCallbackOp*::ProcessWindow*
)";

bool names(std::string_view name, const Rule& rule) {
  return name == "all" || name == rule.checkName() || name == rule.id();
}

/// Only `*` is special, since C++ names have brackets.
std::string escaped(std::string_view pattern) {
  std::string result;
  for (const char letter : pattern) {
    if (letter == '[' || letter == '?' || letter == '\\') result += '\\';
    result += letter;
  }
  return result;
}

/// Everything in a finding that a pattern can match.
std::vector<std::string> namesIn(const Finding& finding) {
  std::vector<std::string> found = {""};
  const auto addFunction = [&](const std::string& function) {
    std::ranges::move(trace::namesOf(function), std::back_inserter(found));
  };
  for (const Note& note : finding.notes) {
    found.push_back(note.variable);
    if (note.thread) addFunction(note.thread->kernel);
    for (const auto& [source, code] : note.stack) {
      addFunction(source.function);
      if (source.line == 0) continue;
      for (const std::string_view file :
           {std::string_view(source.file), hydrazine::fileNameOf(source.file)}) {
        found.insert(found.end(), {std::string(file), fmt::format("{}:{}", file, source.line),
                                   fmt::format("{}:{}:{}", file, source.line, source.column)});
      }
    }
  }
  return found;
}

}  // namespace

Suppressions::Suppressions(const Settings& settings) {
  if (settings.builtinSuppressions) add(kBuiltIn, "built-in suppressions");
  for (const std::string& file : settings.suppressionFiles) add(hydrazine::readText(file), file);
}

void Suppressions::add(std::string_view text, std::string_view fileName) {
  size_t number = 0;
  for (const std::string_view line : hydrazine::split(text, '\n')) {
    ++number;
    try {
      addLine(hydrazine::trim(line));
    } catch (const Error& error) {
      throw Error(fmt::format("{}:{}: {}", fileName, number, error.what()));
    }
  }
}

void Suppressions::addLine(std::string_view line) {
  // The name of a lambda has a `#` too, but not after a space.
  line = line.substr(0, std::min(line.find(" #"), line.find("\t#")));
  if (line.empty() || line.starts_with('#')) return;
  if (line.find('\r') != line.npos) throw Error("expected lines that end in a line feed");
  const size_t colon = line.find(':');
  const std::string_view pattern =
      colon == line.npos ? "" : hydrazine::trim(line.substr(colon + 1));
  if (pattern.empty()) throw Error("expected 'RULE: PATTERN', such as 'race: myKernel'");
  const std::string name = hydrazine::lowerCase(hydrazine::trim(line.substr(0, colon)));
  if (name == "version") {
    if (pattern != "1")
      throw Error(fmt::format("version {} is unknown; this Ocelot reads version 1", pattern));
  } else if (std::ranges::any_of(rules(), [&](const Rule& rule) { return names(name, rule); })) {
    entries_.push_back({name, escaped(pattern)});
  } else {
    throw Error(fmt::format(
        "'{}' is not 'all', a check such as 'race' or a rule such as 'race/volatile'", name));
  }
}

bool Suppressions::covers(const Finding& finding) const {
  const std::vector<std::string> found = namesIn(finding);
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    return names(entry.rule, ruleOf(finding.kind)) &&
           std::ranges::any_of(found, [&](const std::string& name) {
             return fnmatch(entry.pattern.c_str(), name.c_str(), 0) == 0;
           });
  });
}

}  // namespace ocelot::checkers
