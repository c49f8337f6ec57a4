#include "hydrazine/quoting.h"

#include <fmt/core.h>

#include <boost/locale/utf.hpp>

namespace hydrazine {
namespace {

/// Calls `append(result, code)` for each ASCII or control character, and copies the others.
template <typename Append>
std::string rewritten(std::string_view text, Append append) {
  namespace utf = boost::locale::utf;
  constexpr utf::code_point kLastControl = 0x9f;
  std::string result;
  for (auto next = text.begin(); next != text.end();) {
    const auto first = next;
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    if (code == utf::illegal || code == utf::incomplete) {
      result += "\xef\xbf\xbd";
      next = first + 1;
    } else if (code <= kLastControl) {
      append(result, code);
    } else {
      result.append(first, next);
    }
  }
  return result;
}

bool isControl(uint32_t code) { return code < ' ' || code > '~'; }

void appendPrintable(std::string& result, uint32_t code) {
  result += isControl(code) ? ' ' : static_cast<char>(code);
}

}  // namespace

std::string jsonString(std::string_view text) {
  const auto append = [](std::string& result, uint32_t code) {
    if (isControl(code)) {
      result += fmt::format("\\u{:04x}", code);
      return;
    }
    if (code == '"' || code == '\\') result += '\\';
    result += static_cast<char>(code);
  };
  return '"' + rewritten(text, append) + '"';
}

std::string csvField(std::string_view text) {
  std::string field = rewritten(text, [](std::string& result, uint32_t code) {
    if (code == '"') result += '"';
    appendPrintable(result, code);
  });
  const size_t first = field.find_first_not_of(' ');
  if (first != field.npos && std::string_view("=+-@").find(field[first]) != field.npos) {
    field.insert(0, "'");
  }
  return field.find_first_of("\",;") == field.npos ? field : '"' + field + '"';
}

std::string dotString(std::string_view text) {
  const auto append = [](std::string& result, uint32_t code) {
    if (code == '\n') {
      result += "\\l";
    } else if (code == '&') {
      result += "&amp;";
    } else {
      if (code == '"' || code == '\\') result += '\\';
      appendPrintable(result, code);
    }
  };
  return '"' + rewritten(text, append) + '"';
}

std::string printable(std::string_view text) { return rewritten(text, appendPrintable); }

}  // namespace hydrazine
