#include "ocelot/debugger/words.h"

#include <fmt/core.h>

#include <bit>

#include "hydrazine/bits.h"
#include "hydrazine/error.h"
#include "hydrazine/numbers.h"
#include "hydrazine/text.h"

namespace ocelot::debugger {

std::string_view takeWord(std::string_view& text) {
  text = hydrazine::trim(text);
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = hydrazine::trim(text.substr(word.size()));
  return word;
}

uint32_t parseNumber(std::string_view text, std::string_view what) {
  if (const auto number = hydrazine::wholeNumber<uint32_t>(hydrazine::trim(text))) return *number;
  throw hydrazine::Error(text.empty() ? fmt::format("expected {}", what)
                                      : fmt::format("expected {}, not '{}'", what, text));
}

std::string describeLanes(uint32_t lanes) {
  std::string text;
  while (lanes != 0) {
    const int first = std::countr_zero(lanes);
    const int count = std::countr_one(lanes >> first);
    text += fmt::format("{}{}", text.empty() ? "" : ",", first);
    if (count > 1) text += fmt::format("-{}", first + count - 1);
    lanes &= ~hydrazine::lowBits(first + count);
  }
  return text;
}

bool isFileNamed(std::string_view path, std::string_view name) {
  if (name.starts_with("./")) name.remove_prefix(2);
  return path == name || (path.ends_with(name) && path[path.size() - name.size() - 1] == '/');
}

}  // namespace ocelot::debugger
