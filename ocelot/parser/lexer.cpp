#include "ocelot/parser/lexer.h"

#include <algorithm>
#include <array>
#include <functional>

#include "hydrazine/error.h"
#include "hydrazine/text.h"

namespace ocelot::parser {
namespace {

constexpr ptrdiff_t kExcerptRadius = 100;

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }

constexpr auto kWordCharacters = [] {
  std::array<bool, 256> table{};
  for (char c = 0; c < 127; ++c) {
    table[c] =
        isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
  }
  return table;
}();

bool inWord(char c) { return kWordCharacters[static_cast<unsigned char>(c)]; }

bool endsLine(char c) { return c == '\n' || c == '\r'; }

bool isBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Keeps binary input from garbling the terminal.
std::string printable(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

}  // namespace

std::string quoted(std::string_view text) {
  const std::string_view shown = text.substr(0, 2 * kExcerptRadius);
  return "'" + printable(std::string(shown)) + (shown.size() < text.size() ? "...'" : "'");
}

Lexer::Lexer(std::string_view text, std::string_view name) : name_(name) {
  text = hydrazine::withoutByteOrderMark(text);
  while (text.ends_with('\0')) text.remove_suffix(1);
  begin_ = cursor_ = text.data();
  end_ = begin_ + text.size();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw hydrazine::Error(std::string(name) + ": the text is UTF-16; save it as UTF-8 or ASCII");
  }
  if (text.find('\n') == std::string_view::npos) newline_ = '\r';
  advance();
}

void Lexer::advance() {
  skipBlanks();
  const char first = charAt(cursor_);
  const char second = cursor_ < end_ ? charAt(cursor_ + 1) : '\0';
  const char* stop = cursor_;
  if (cursor_ == end_) {
    token_.kind = Token::Kind::End;
  } else if (isDigit(first) || (first == '.' && isDigit(second))) {
    token_.kind = Token::Kind::Number;
    stop = endOfNumber();
  } else if (inWord(first) || (first == '%' && inWord(second))) {
    token_.kind = Token::Kind::Word;
    stop = endOfWord(cursor_ + 1, true);
  } else if (first == '.' && inWord(second)) {
    token_.kind = Token::Kind::Directive;
    stop = endOfWord(cursor_ + 1, false);
  } else if (first == '"') {
    token_.kind = Token::Kind::String;
    stop = endOfString();
  } else {
    token_.kind = Token::Kind::Punctuation;
    stop = endOfPunctuation();
  }
  token_.line = line_;
  token_.text = {cursor_, stop};
  cursor_ = stop;
}

inline void Lexer::skipBlanks() {
  do {
    const char* place = cursor_;
    uint32_t line = line_;
    for (; place < end_ && isBlank(*place); ++place) line += *place == newline_;
    cursor_ = place;
    line_ = line;
  } while (cursor_ < end_ && (*cursor_ == '/' || *cursor_ == '@' || *cursor_ == '#') &&
           skipComment());
}

/// Also skips the `@@DWARF` lines of early PTX, and what the C preprocessor leaves behind.
bool Lexer::skipComment() {
  const std::string_view rest(cursor_, end_);
  if (rest.starts_with("/*")) {
    skipBlockComment();
    return true;
  }
  const bool isLineMarker = rest[0] == '#' && rest.size() > 2 && isDigit(rest[2]);
  if (!rest.starts_with("//") && !rest.starts_with("@@") && !rest.starts_with("#line") &&
      !isLineMarker) {
    return false;
  }
  cursor_ += std::min(rest.find(newline_), rest.size());
  return true;
}

void Lexer::skipBlockComment() {
  const size_t length = std::string_view(cursor_, end_).find("*/", 2);
  if (length == std::string_view::npos) failHere("unterminated comment");
  line_ += std::count(cursor_, cursor_ + length, newline_);
  cursor_ += length + 2;
}

const char* Lexer::endOfWord(const char* from, bool withSuffixes) const {
  while (true) {
    while (from < end_ && inWord(*from)) ++from;
    const char c = charAt(from);
    if (c == '.' && withSuffixes && inWord(charAt(from + 1))) {
      from += 1;
    } else if (c == ':' && charAt(from + 1) == ':') {
      from += 2;
    } else {
      return from;
    }
  }
}

const char* Lexer::endOfNumber() const {
  const char* stop = cursor_;
  while (stop < end_ && isDigit(*stop)) ++stop;
  bool decimal = true;
  for (; stop < end_; ++stop) {
    const char c = *stop;
    const bool exponentSign = (c == '+' || c == '-') && decimal && (stop[-1] | ' ') == 'e';
    if (!inWord(c) && c != '.' && !exponentSign) break;
    decimal = decimal && (isDigit(c) || c == '.' || (c | ' ') == 'e');
  }
  return stop;
}

const char* Lexer::endOfString() const {
  for (const char* stop = cursor_ + 1; stop < end_ && !endsLine(*stop); ++stop) {
    if (*stop == '"') return stop + 1;
    if (*stop == '\\' && stop + 1 < end_ && !endsLine(stop[1])) ++stop;
  }
  failHere("unterminated string");
}

const char* Lexer::endOfPunctuation() const {
  const char first = *cursor_;
  const char second = charAt(cursor_ + 1);
  if (first == ',' || first == ';') return cursor_ + 1;
  switch (first) {
    case '<':
    case '>':
    case '=':
      return cursor_ + (second == first || second == '=' ? 2 : 1);
    case '!':
      return cursor_ + (second == '=' ? 2 : 1);
    case '&':
    case '|':
      return cursor_ + (second == first ? 2 : 1);
    default:
      if (std::string_view("[]{}()+-@:*/%^~?").find(first) != std::string_view::npos) {
        return cursor_ + 1;
      }
      if (static_cast<unsigned char>(first) > 127) {
        failHere("unexpected character: outside comments and strings, PTX is ASCII");
      }
      failHere("unexpected character " + quoted({cursor_, 1}));
  }
}

Token Lexer::expectName() {
  if (std::ranges::any_of(token_.text, [](char c) { return c == '.' || c == ':'; })) {
    failExpected("a name");
  }
  return expect(Token::Kind::Word, "a name");
}

std::string_view Lexer::expectString() {
  const std::string_view text = expect(Token::Kind::String, "a string").text;
  return text.substr(1, text.size() - 2);
}

std::string Lexer::locate(const Token& token, const std::string& message) const {
  const char* place = token.text.data();
  std::string text = std::string(name_) + ":" + std::to_string(token.line) + ":";
  if (std::less()(place, begin_) || std::less()(end_, place)) return text + " " + message;

  const char* lineStart = place;
  while (lineStart > begin_ && lineStart[-1] != newline_) --lineStart;
  const char* from = place - std::min(place - lineStart, kExcerptRadius);
  const char* to = std::find_if(place, place + std::min(end_ - place, kExcerptRadius), endsLine);

  text += std::to_string(place - lineStart + 1) + ": " + message;
  if (from != to) {
    text += "\n  " + printable({from, to}) + "\n  " + std::string(place - from, ' ') + "^";
  }
  return text;
}

void Lexer::fail(const Token& token, const std::string& message) const {
  throw hydrazine::Error(locate(token, message));
}

void Lexer::failExpected(std::string_view what) const {
  fail(token_, "expected " + std::string(what) + ", found " +
                   (at(Token::Kind::End) ? "the end of the text" : quoted(token_.text)));
}

void Lexer::failLimit(const Token& token, const std::string& problem, uint64_t limit) const {
  fail(token, problem + "; the limit is " + std::to_string(limit));
}

void Lexer::failMissing(std::string_view text) const { failExpected(quoted(text)); }

void Lexer::failHere(const std::string& message) const {
  fail({.line = line_, .text = {cursor_, 1}}, message);
}

}  // namespace ocelot::parser
