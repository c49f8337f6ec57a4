// Findings as JSON, in our own form and as SARIF 2.1.0.

#include <fmt/core.h>

#include <algorithm>
#include <boost/json.hpp>
#include <filesystem>

#include "hydrazine/quoting.h"
#include "ocelot/checkers/report/finding.h"

namespace ocelot::checkers {
namespace {

namespace json = boost::json;
// JSON must be UTF-8, and the names of files need not be.
using hydrazine::printable;

constexpr int kJsonVersion = 1;

template <typename Items, typename Convert>
json::array arrayOf(const Items& items, Convert convert) {
  json::array array;
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

json::value frameJson(const StackFrame& frame) {
  json::object object{{"function", frame.source.function}};
  if (frame.source.line != 0) {
    object["file"] = printable(frame.source.file);
    object["line"] = frame.source.line;
  }
  if (frame.source.column != 0) object["column"] = frame.source.column;
  if (!frame.code.empty()) object["code"] = printable(frame.code);
  return object;
}

json::value noteJson(const Note& note) {
  json::object object{{"text", note.text}, {"stack", arrayOf(note.stack, frameJson)}};
  if (note.thread) {
    object["kernel"] = note.thread->kernel;
    object["block"] = json::array(note.thread->block.begin(), note.thread->block.end());
    object["thread"] = json::array(note.thread->thread.begin(), note.thread->thread.end());
  }
  if (!note.variable.empty()) object["variable"] = note.variable;
  return object;
}

json::value findingJson(const Finding* finding) {
  const Rule& rule = ruleOf(finding->kind);
  return json::object{{"check", std::string(rule.checkName())},
                      {"rule", rule.id()},
                      {"message", printable(finding->message)},
                      {"count", finding->count},
                      {"notes", arrayOf(finding->notes, noteJson)}};
}

json::object sarifMessage(std::string_view text) { return {{"text", printable(text)}}; }

/// The path within the working folder, or nothing. Code scanning wants paths in the repository.
std::string projectPath(const std::string& file) {
  std::error_code ignored;
  const std::filesystem::path path(file);
  const std::string relative =
      path.is_absolute() ? path.lexically_relative(std::filesystem::current_path(ignored)) : path;
  return relative.starts_with("..") ? "" : relative;
}

std::string uriOf(const std::string& file) {
  const std::string inProject = projectPath(file);
  std::string uri = inProject.empty() && file.starts_with('/') ? "file://" : "";
  for (const unsigned char letter : inProject.empty() ? file : inProject) {
    const bool plain = (letter < 128 && std::isalnum(letter) != 0) ||
                       std::string_view("/-._~").find(letter) != uri.npos;
    uri += plain ? std::string(1, letter) : fmt::format("%{:02X}", letter);
  }
  return uri;
}

json::object sarifLocation(const StackFrame& frame) {
  const trace::SourcePosition& source = frame.source;
  json::object location;
  location["logicalLocations"] = json::array{json::object{{"fullyQualifiedName", source.function}}};
  if (source.line == 0) return location;
  json::object region{{"startLine", source.line}};
  if (source.column != 0) region["startColumn"] = source.column;
  location["physicalLocation"] = json::object{
      {"artifactLocation", json::object{{"uri", uriOf(source.file)}}}, {"region", region}};
  return location;
}

/// The innermost frame in the user's own files, else the outermost that has a line.
const StackFrame& blamedFrame(const Note& note) {
  const StackFrame* blamed = &note.stack.front();
  for (const StackFrame& frame : note.stack) {
    if (frame.source.line == 0) continue;
    blamed = &frame;
    if (!projectPath(frame.source.file).empty()) break;
  }
  return *blamed;
}

json::value sarifResult(const Finding* finding) {
  json::array locations;
  json::array related;
  json::array stacks;
  for (const Note& note : finding->notes) {
    if (note.stack.empty()) continue;
    json::object location = sarifLocation(blamedFrame(note));
    location["message"] = sarifMessage(note.text);
    location["id"] = stacks.size();
    (locations.empty() ? locations : related).push_back(std::move(location));
    const auto frame = [](const StackFrame& each) {
      return json::object{{"location", sarifLocation(each)}};
    };
    stacks.push_back(
        json::object{{"message", sarifMessage(note.text)}, {"frames", arrayOf(note.stack, frame)}});
  }
  return json::object{{"ruleId", ruleOf(finding->kind).id()},
                      {"level", "error"},
                      {"message", sarifMessage(finding->message)},
                      {"occurrenceCount", std::max<uint64_t>(finding->count, 1)},
                      {"locations", locations},
                      {"relatedLocations", related},
                      {"stacks", stacks}};
}

json::value sarifRule(const Rule& rule) {
  return json::object{{"id", rule.id()}, {"shortDescription", sarifMessage(rule.description)}};
}

}  // namespace

std::string toJson(const Results& results) {
  return json::serialize(json::object{{"version", kJsonVersion},
                                      {"complete", results.complete},
                                      {"suppressed", results.suppressed},
                                      {"findings", arrayOf(results.findings, findingJson)}});
}

std::string toSarif(const Results& results) {
  const json::object driver{{"name", "Ocelot"}, {"rules", arrayOf(rules(), sarifRule)}};
  const json::object run{
      {"tool", json::object{{"driver", driver}}},
      {"invocations", json::array{json::object{{"executionSuccessful", results.complete}}}},
      {"results", arrayOf(results.findings, sarifResult)}};
  return json::serialize(json::object{{"version", "2.1.0"}, {"runs", json::array{run}}});
}

}  // namespace ocelot::checkers
