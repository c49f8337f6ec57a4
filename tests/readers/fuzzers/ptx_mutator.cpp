// Changed bytes seldom leave text that parses, so half of the changes are to tokens or statements.

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "hydrazine/error.h"
#include "ocelot/parser/lexer.h"

// Weak, as the ordinary build has no libFuzzer.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

namespace ocelot::fuzzers {
namespace {

using parser::Token;

/// Those before the first that is malformed.
std::vector<Token> tokensOf(std::string_view text) {
  std::vector<Token> tokens;
  try {
    for (parser::Lexer lexer(text, ""); !lexer.at(Token::Kind::End);)
      tokens.push_back(lexer.next());
  } catch (const hydrazine::Error&) {
    return tokens;
  }
  return tokens;
}

/// Puts one token or statement in place of another of its kind, or before it.
std::string rearranged(std::string_view text, std::minstd_rand& random) {
  const std::vector<Token> tokens = tokensOf(text);
  if (tokens.empty()) return {};
  std::vector<std::string_view> pieces;
  if (random() % 3 == 0) {
    const char* start = text.data();
    for (const Token& token : tokens) {
      if (token.text != ";" && token.text != "{" && token.text != "}") continue;
      pieces.emplace_back(start, token.text.data() + 1);
      start = token.text.data() + 1;
    }
  } else {
    const Token::Kind kind = tokens[random() % tokens.size()].kind;
    for (const Token& token : tokens) {
      if (token.kind == kind) pieces.push_back(token.text);
    }
  }
  if (pieces.empty()) return {};
  const std::string_view place = pieces[random() % pieces.size()];
  const std::string_view piece = pieces[random() % pieces.size()];
  const size_t replaced = random() % 4 == 0 ? 0 : place.size();
  return std::string(text).replace(place.data() - text.data(), replaced, piece);
}

}  // namespace
}  // namespace ocelot::fuzzers

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity,
                                          unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 2 == 0) return LLVMFuzzerMutate(data, size, capacity);
  const std::string text =
      ocelot::fuzzers::rearranged({reinterpret_cast<char*>(data), size}, random);
  if (text.empty() || text.size() > capacity) return LLVMFuzzerMutate(data, size, capacity);
  std::ranges::copy(text, data);
  return text.size();
}
