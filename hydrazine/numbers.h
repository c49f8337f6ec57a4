#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace hydrazine {

/// The integer that all of `text` spells; none if it spells none, or one that does not fit.
template <typename Integer>
std::optional<Integer> wholeNumber(std::string_view text, int base = 10) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// The integer at the start of `text`; 0 if there is none, or one that does not fit.
template <typename Integer>
Integer leadingNumber(std::string_view text) {
  Integer value = 0;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

}  // namespace hydrazine
