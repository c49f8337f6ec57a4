#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ocelot::parser {

struct Token {
  enum class Kind : uint8_t {
    End,
    Word,       ///< An identifier with its dotted suffixes: `%tid.x`, `ld.global.u32`
    Directive,  ///< A dot and one word: `.reg`
    Number,
    String,  ///< With its quotes
    Punctuation,
  };

  Kind kind = Kind::End;
  uint32_t line = 1;
  std::string_view text;
};

/// Splits PTX into tokens, one ahead of the parser. It is cheap to copy, to look further.
class Lexer {
 public:
  /// Both strings must outlive the lexer and its tokens.
  Lexer(std::string_view text, std::string_view name);

  const Token& peek() const { return token_; }
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(std::string_view text) const { return token_.text == text; }

  Token next() {
    const Token token = token_;
    advance();
    return token;
  }

  bool accept(std::string_view text) {
    if (!at(text)) return false;
    advance();
    return true;
  }

  void expect(std::string_view text) {
    if (!accept(text)) failMissing(text);
  }

  /// `what` names the token for the error.
  Token expect(Token::Kind kind, std::string_view what) {
    if (!at(kind)) failExpected(what);
    return next();
  }

  /// A word without suffixes.
  Token expectName();
  /// The text between the quotes.
  std::string_view expectString();

  /// `message` with the place of `token` and, if it is part of the text, the line around it.
  std::string locate(const Token& token, const std::string& message) const;
  /// Throws that as a `hydrazine::Error`.
  [[noreturn]] void fail(const Token& token, const std::string& message) const;
  [[noreturn]] void failExpected(std::string_view what) const;
  /// Says that `problem` goes beyond one of `limits`.
  [[noreturn]] void failLimit(const Token& token, const std::string& problem, uint64_t limit) const;

 private:
  void advance();
  void skipBlanks();
  bool skipComment();
  void skipBlockComment();
  const char* endOfWord(const char* from, bool withSuffixes) const;
  const char* endOfNumber() const;
  const char* endOfString() const;
  const char* endOfPunctuation() const;
  char charAt(const char* place) const { return place < end_ ? *place : '\0'; }
  [[noreturn]] void failMissing(std::string_view text) const;
  [[noreturn]] void failHere(const std::string& message) const;

  std::string_view name_;
  const char* begin_;
  const char* end_;
  const char* cursor_;
  /// A carriage return, if the text has no line feed at all.
  char newline_ = '\n';
  uint32_t line_ = 1;
  Token token_;
};

/// `text` in quotes, cut short if it is long.
std::string quoted(std::string_view text);

}  // namespace ocelot::parser
