#include "ocelot/parser/debug_info.h"

#include "ocelot/parser/expression.h"

namespace ocelot::parser {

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
  StringReference function;
  function.first = lexer_.at(".debug_str") ? lexer_.next().text : lexer_.expectName().text;
  function.second = parseDisplacement(lexer_);
  lexer_.expect(",");
  lexer_.expect("inlined_at");
  const Place site = parsePlace();
  const auto known = latest_.find(site);
  return intern(place, known != latest_.end() ? known->second : intern(site, 0, {}), function);
}

uint32_t DebugInfo::intern(Place place, uint32_t inlinedAt, StringReference function) {
  const auto [entry, isNew] =
      locations_.try_emplace({place, inlinedAt, function}, module_.locations.size() + 1);
  if (isNew) module_.locations.push_back({place[0], place[1], place[2], inlinedAt, {}});
  return latest_[place] = entry->second;
}

void DebugInfo::parseSection() {
  const bool holdsStrings = lexer_.at(".debug_str");
  const auto next = [&](std::string_view closing) {
    if (lexer_.at(Token::Kind::End)) lexer_.expect(closing);
    return lexer_.next();
  };
  while (!lexer_.accept("{")) next("{");
  while (!lexer_.accept("}")) {
    if (holdsStrings && lexer_.at(Token::Kind::Number)) {
      strings_ += static_cast<char>(parseConstant(lexer_).bits);
    } else if (const Token token = next("}"); holdsStrings && lexer_.accept(":")) {
      stringLabels_[token.text] = strings_.size();
    }
  }
}

void DebugInfo::finish() {
  for (const auto& [key, id] : locations_) {
    const auto& [label, displacement] = std::get<StringReference>(key);
    const auto found = stringLabels_.find(label);
    if (found == stringLabels_.end()) continue;
    const size_t start = found->second + displacement;
    if (start < strings_.size()) module_.locations[id - 1].inlinedFunction = &strings_[start];
  }
}

}  // namespace ocelot::parser
