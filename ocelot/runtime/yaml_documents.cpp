#include "ocelot/runtime/yaml_documents.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <sstream>

#include "hydrazine/error.h"
#include "hydrazine/text.h"

namespace ocelot::runtime {
namespace {

using YAML::anchor_t;
using YAML::Mark;
using Style = YAML::EmitterStyle::value;
using Text = const std::string&;

/// Notes how far the parser has come.
struct Watcher final : YAML::EventHandler {
  void OnDocumentStart(const Mark& mark) override {
    if (mark.pos == documentStart) {
      throw YAML::ParserException(mark, "a stray comma or bracket");
    }
    documentStart = mark.pos;
  }
  void OnScalar(const Mark& mark, Text, anchor_t, Text) override { lastScalar = mark; }
  void OnDocumentEnd() override {}
  void OnNull(const Mark&, anchor_t) override {}
  void OnAlias(const Mark&, anchor_t) override {}
  void OnSequenceStart(const Mark&, Text, anchor_t, Style) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const Mark&, Text, anchor_t, Style) override {}
  void OnMapEnd() override {}

  int documentStart = -1;
  Mark lastScalar;
};

void checkYamlSyntax(const std::string& text) {
  // The mark for a document's end is an error inside quotes. Wide text must do without.
  std::istringstream stream(isWideText(text) ? text : text + "\n...\n");
  YAML::Parser parser(stream);
  Watcher watcher;
  try {
    while (parser.HandleNextDocument(watcher)) {
    }
  } catch (const YAML::ParserException& error) {
    if (error.msg != YAML::ErrorMsg::DOC_IN_SCALAR) throw;
    throw YAML::ParserException(watcher.lastScalar,
                                "a quote that opens here or below is not closed");
  }
}

int bracketsOpenedBy(std::string_view line) {
  int opened = 0;
  for (const char letter : line) {
    if (letter == '{' || letter == '[') ++opened;
    if (letter == '}' || letter == ']') --opened;
  }
  return opened;
}

/// The library takes an oddly indented line for the rest of a value, or blames one further on. It
/// also refuses tabs that YAML allows, on lines without content. Inside brackets, and so in JSON,
/// any indentation will do.
std::string withPlainIndentation(std::string_view text, std::string_view name) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  if (hydrazine::trim(text).starts_with('{')) return std::string(text);
  const std::vector<std::string_view> lines = hydrazine::split(text, '\n');
  std::string result;
  int openBrackets = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    const size_t indent = std::min(lines[i].find_first_not_of(" \t"), lines[i].size());
    const std::string_view content = lines[i].substr(indent);
    result.append(i > 0 ? "\n" : "");
    if (hydrazine::trim(content).empty() || content.starts_with('#')) {
      result.append(indent, ' ').append(content);
      continue;
    }
    const bool tab = openBrackets == 0 && lines[i].find('\t') < indent;
    const std::string_view value = content.substr(content.find(':') + 1);
    if (tab || content.starts_with(kNoBreakSpace) || value.starts_with(kNoBreakSpace)) {
      throw hydrazine::Error(fmt::format("{}:{}: this line {}; YAML needs plain spaces", name,
                                         i + 1,
                                         tab ? "is indented with a tab" : "has a no-break space"));
    }
    result.append(lines[i]);
    openBrackets = std::max(openBrackets + bracketsOpenedBy(content), 0);
  }
  return result;
}

/// What the library's message about a line leaves out.
std::string_view hintFor(const YAML::Exception& error, std::string_view line) {
  if (line.starts_with("```")) {
    return "; this line is Markdown, not YAML";
  }
  if (error.msg == YAML::ErrorMsg::MAP_VALUE) {
    return "; check the indentation, and quote a value that holds \": \"";
  }
  if ((error.msg == YAML::ErrorMsg::END_OF_MAP || error.msg == YAML::ErrorMsg::END_OF_SEQ) &&
      hydrazine::trim(line).ends_with(',')) {
    return "; outside [ ] and { }, no comma ends a line";
  }
  const bool inBrackets = error.msg.find("flow") != std::string::npos;
  return inBrackets && line.find("${") != line.npos
             ? "; inside [ ] and { }, a value with ${ needs quotes"
             : "";
}

}  // namespace

std::string withKnownLineEnds(std::string_view text) {
  std::string result(text);
  for (size_t i = 0; (i = result.find('\r', i)) != result.npos; ++i) {
    if (result[i + 1] != '\n') result[i] = '\n';
  }
  return result;
}

std::vector<YAML::Node> loadYamlDocuments(std::string_view text, std::string_view name) {
  const std::string plain =
      isWideText(text) ? std::string(text) : withPlainIndentation(withKnownLineEnds(text), name);
  try {
    checkYamlSyntax(plain);
    return YAML::LoadAll(plain);
  } catch (const YAML::Exception& error) {
    const std::vector<std::string_view> lines = hydrazine::split(plain, '\n');
    const size_t line = std::clamp<int64_t>(error.mark.line, 0, std::ssize(lines) - 1);
    throw hydrazine::Error(
        fmt::format("{}:{}: {}{}", name, line + 1, error.msg, hintFor(error, lines[line])));
  }
}

}  // namespace ocelot::runtime
