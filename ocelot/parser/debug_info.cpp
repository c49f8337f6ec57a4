#include "ocelot/parser/debug_info.h"

#include <algorithm>

#include "ocelot/ir/names.h"
#include "ocelot/parser/expression.h"
#include "ocelot/parser/limits.h"

namespace ocelot::parser {
namespace {

/// Lays out the data up to the brace that closes a section, one directive to a line.
std::string copyContents(Lexer lexer) {
  std::string text;
  while (!lexer.at("}") && !lexer.at(Token::Kind::End)) {
    const Token token = lexer.next();
    const bool startsLine = token.text.starts_with(".b") || lexer.at(":");
    if (!text.empty() && token.text != "," && token.text != ":") text += startsLine ? '\n' : ' ';
    // Two colons in a row would be part of a word.
    if (text.ends_with(':')) text += ' ';
    text += token.text;
  }
  return text.empty() ? text : text + '\n';
}

}  // namespace

uint32_t DebugInfo::parseFileIndex() {
  const auto [entry, isNew] =
      fileIndices_.try_emplace(parseNumber(lexer_, "a file number"), module_.files.size());
  if (isNew) module_.files.emplace_back();
  return entry->second;
}

void DebugInfo::parseFile() {
  const uint32_t index = parseFileIndex();
  std::string path(lexer_.expectString());
  if (lexer_.at(Token::Kind::String)) path += "/" + std::string(lexer_.expectString());
  module_.files[index] = std::move(path);
  while (lexer_.accept(",")) parseNumber(lexer_, "a time or size", UINT64_MAX);
}

DebugInfo::Place DebugInfo::parsePlace() {
  const uint32_t file = parseFileIndex();
  const auto line = static_cast<uint32_t>(parseNumber(lexer_, "a line number"));
  return {file, line, static_cast<uint32_t>(parseNumber(lexer_, "a column number"))};
}

uint32_t DebugInfo::parseLocation() {
  const Place place = parsePlace();
  if (!lexer_.accept(",")) return intern(place, 0, {});

  lexer_.expect("function_name");
  const Token label = lexer_.at(".debug_str") ? lexer_.next() : lexer_.expectName();
  const StringReference function = {indexOfLabel(label.text),
                                    static_cast<uint32_t>(parseDisplacement(lexer_))};
  lexer_.expect(",");
  lexer_.expect("inlined_at");
  const Place site = parsePlace();
  // Printing repeats the whole chain of calls, so a very long one starts afresh.
  const auto known = latest_.find(site);
  const bool continues =
      known != latest_.end() && inlinings_[known->second - 1].depth < limits::kInliningDepth;
  return intern(place, continues ? known->second : intern(site, 0, {}), function);
}

uint32_t DebugInfo::indexOfLabel(std::string_view label) {
  const auto [entry, isNew] = labels_.try_emplace(label, stringOffsets_.size());
  if (isNew) stringOffsets_.emplace_back();
  return entry->second;
}

uint32_t DebugInfo::intern(Place place, uint32_t inlinedAt, StringReference function) {
  const Key key = {place[0], place[1], place[2], inlinedAt, function[0], function[1]};
  const auto [entry, isNew] = locations_.try_emplace(key, module_.locations.size() + 1);
  if (isNew) {
    module_.locations.push_back({place[0], place[1], place[2], inlinedAt, {}});
    inlinings_.push_back({function, inlinedAt == 0 ? 0 : inlinings_[inlinedAt - 1].depth + 1});
  }
  return latest_[place] = entry->second;
}

void DebugInfo::parseSection(ir::Annotations* annotations) {
  if (!lexer_.at(Token::Kind::Word) && !lexer_.at(Token::Kind::Directive)) {
    lexer_.failExpected("the name of a section");
  }
  const std::string_view name = lexer_.peek().text;
  const bool holdsStrings = name == ".debug_str";
  const auto next = [&](std::string_view closing) {
    if (lexer_.at(Token::Kind::End)) lexer_.expect(closing);
    return lexer_.next();
  };
  while (!lexer_.accept("{")) next("{");
  // The printer makes its own strings anew.
  if (annotations != nullptr && !ir::isPrintersName(lexer_.peek().text)) {
    annotations->sections.push_back({std::string(name), copyContents(lexer_)});
  }
  while (!lexer_.accept("}")) {
    if (holdsStrings && lexer_.at(Token::Kind::Number)) {
      strings_ += static_cast<char>(parseConstant(lexer_).bits);
    } else if (const Token token = next("}"); holdsStrings && lexer_.accept(":")) {
      const uint32_t label = indexOfLabel(token.text);
      stringOffsets_[label] = strings_.size();
    }
  }
}

/// DWARF refers to files by their numbers, which printing keeps if they run from 1.
void DebugInfo::sortFiles() {
  std::vector<std::pair<uint32_t, uint32_t>> numbered(fileIndices_.begin(), fileIndices_.end());
  std::ranges::sort(numbered);
  std::vector<std::string> files;
  std::vector<uint32_t> newIndices(numbered.size());
  for (const auto& [number, index] : numbered) {
    newIndices[index] = files.size();
    files.push_back(std::move(module_.files[index]));
  }
  module_.files = std::move(files);
  for (ir::Location& location : module_.locations) location.file = newIndices[location.file];
}

void DebugInfo::finish(Expansion& expansion) {
  sortFiles();
  for (size_t i = 0; i < inlinings_.size(); ++i) {
    const auto [label, displacement] = inlinings_[i].function;
    const std::optional<size_t>& offset = stringOffsets_[label];
    if (inlinings_[i].depth == 0 || !offset || *offset + displacement >= strings_.size()) continue;
    module_.locations[i].inlinedFunction = &strings_[*offset + displacement];
    expansion.charge(lexer_.peek(), module_.locations[i].inlinedFunction.size());
  }
}

}  // namespace ocelot::parser
