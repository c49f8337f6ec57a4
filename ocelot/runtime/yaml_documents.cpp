#include "ocelot/runtime/yaml_documents.h"

#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <sstream>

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

}  // namespace

std::vector<YAML::Node> loadYamlDocuments(const std::string& text) {
  // The mark for a document's end is an error inside quotes. Text in UTF-16 must do without.
  std::istringstream stream(text.find('\0') == text.npos ? text + "\n...\n" : text);
  YAML::Parser parser(stream);
  Watcher watcher;
  try {
    while (parser.HandleNextDocument(watcher)) {
    }
  } catch (const YAML::ParserException& error) {
    if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR) {
      throw YAML::ParserException(watcher.lastScalar,
                                  "a quote that opens here or below is not closed");
    }
    Mark mark = error.mark;
    mark.line = std::min<int>(mark.line, std::ranges::count(text, '\n'));
    throw YAML::ParserException(mark, error.msg);
  }
  return YAML::LoadAll(text);
}

}  // namespace ocelot::runtime
