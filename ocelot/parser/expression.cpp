#include "ocelot/parser/expression.h"

#include <bit>
#include <charconv>
#include <optional>

#include "hydrazine/numbers.h"
#include "ocelot/parser/limits.h"

namespace ocelot::parser {
namespace {

using hydrazine::wholeNumber;
using ir::Type;

constexpr uint64_t kWarpSize = 32;

Constant real(double value) { return {std::bit_cast<uint64_t>(value), Type::F64}; }

Constant truth(bool value) { return {value, Type::S64}; }

double realValue(Constant constant) {
  switch (constant.type) {
    case Type::F32:
      return std::bit_cast<float>(static_cast<uint32_t>(constant.bits));
    case Type::F64:
      return std::bit_cast<double>(constant.bits);
    case Type::S64:
      return static_cast<double>(static_cast<int64_t>(constant.bits));
    default:
      return static_cast<double>(constant.bits);
  }
}

std::optional<Constant> literal(std::string_view text) {
  const int marker = text.size() > 2 && text[0] == '0' ? text[1] | ' ' : 0;
  if (marker == 'f' || marker == 'd') {
    const auto bits = wholeNumber<uint64_t>(text.substr(2), 16);
    if (!bits || text.size() != (marker == 'f' ? 10 : 18)) return std::nullopt;
    return Constant{*bits, marker == 'f' ? Type::F32 : Type::F64};
  }
  const bool isUnsigned = text.ends_with('U');
  const std::string_view number = text.substr(0, text.size() - isUnsigned);
  const auto bits = marker == 'x'   ? wholeNumber<uint64_t>(number.substr(2), 16)
                    : marker == 'b' ? wholeNumber<uint64_t>(number.substr(2), 2)
                                    : wholeNumber<uint64_t>(number, text[0] == '0' ? 8 : 10);
  if (bits) return Constant{*bits, isUnsigned || *bits > INT64_MAX ? Type::U64 : Type::S64};

  if (text.find_first_of(".eE") == std::string_view::npos) return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(real(value)) : std::nullopt;
}

/// The value of a decimal integer too short to overflow, which most numbers are; else -1.
int64_t shortDecimal(std::string_view text) {
  if (text.size() > 18 || (text[0] == '0' && text.size() > 1)) return -1;
  int64_t value = 0;
  for (const char c : text) {
    if (c < '0' || c > '9') return -1;
    value = value * 10 + (c - '0');
  }
  return value;
}

Constant parseLiteral(Lexer& lexer, std::string_view what) {
  const Token token = lexer.expect(Token::Kind::Number, what);
  if (const int64_t value = shortDecimal(token.text); value >= 0) {
    return {static_cast<uint64_t>(value), Type::S64};
  }
  const auto constant = literal(token.text);
  if (!constant) lexer.fail(token, "malformed or too large number " + quoted(token.text));
  return *constant;
}

/// How tightly a binary operator binds, as in C; 0 for any other token.
int precedence(const Token& token) {
  if (token.kind != Token::Kind::Punctuation) return 0;
  const bool doubled = token.text.size() == 2 && token.text[0] == token.text[1];
  switch (token.text[0]) {
    case '*':
    case '/':
    case '%':
      return 10;
    case '+':
    case '-':
      return 9;
    case '<':
    case '>':
      return doubled ? 8 : 7;
    case '=':
    case '!':
      return token.text.size() == 2 ? 6 : 0;
    case '&':
      return doubled ? 2 : 5;
    case '^':
      return 4;
    case '|':
      return doubled ? 1 : 3;
    default:
      return 0;
  }
}

template <typename T>
std::optional<Constant> compare(std::string_view op, T a, T b) {
  if (op == "==") return truth(a == b);
  if (op == "!=") return truth(a != b);
  if (op == "<") return truth(a < b);
  if (op == "<=") return truth(a <= b);
  if (op == ">") return truth(a > b);
  if (op == ">=") return truth(a >= b);
  return std::nullopt;
}

std::optional<Constant> applyToReals(std::string_view op, double a, double b) {
  if (op == "+") return real(a + b);
  if (op == "-") return real(a - b);
  if (op == "*") return real(a * b);
  if (op == "/") return real(a / b);
  return compare(op, a, b);
}

std::optional<Constant> applyToIntegers(std::string_view op, Constant left, Constant right) {
  const Type type = left.type == Type::U64 ? Type::U64 : right.type;
  const uint64_t a = left.bits;
  const uint64_t b = right.bits;
  const auto signedA = static_cast<int64_t>(a);
  const auto signedB = static_cast<int64_t>(b);
  if (op == "+") return Constant{a + b, type};
  if (op == "-") return Constant{a - b, type};
  if (op == "*") return Constant{a * b, type};
  if (op == "&") return Constant{a & b, Type::U64};
  if (op == "|") return Constant{a | b, Type::U64};
  if (op == "^") return Constant{a ^ b, Type::U64};
  if (op == "&&") return truth(a != 0 && b != 0);
  if (op == "||") return truth(a != 0 || b != 0);
  if (op == "<<") return Constant{a << b % 64, left.type};
  if (op == ">>")
    return Constant{left.type == Type::S64 ? signedA >> b % 64 : a >> b % 64, left.type};
  if (op == "/" || op == "%") {
    if (b == 0) return std::nullopt;
    if (op == "%") return Constant{a % b, Type::S64};
    if (type == Type::U64) return Constant{a / b, type};
    return Constant{signedB == -1 ? -a : signedA / signedB, type};
  }
  return type == Type::U64 ? compare(op, a, b) : compare(op, signedA, signedB);
}

class Evaluator {
 public:
  explicit Evaluator(Lexer& lexer) : lexer_(lexer) {}

  Constant conditional(unsigned depth) {
    const Constant condition = binary(1, depth);
    if (!lexer_.accept("?")) return condition;
    const Constant yes = conditional(depth + 1);
    lexer_.expect(":");
    const Constant no = conditional(depth + 1);
    Constant chosen = condition.bits != 0 ? yes : no;
    if (!isFloat(chosen.type) && (yes.type == Type::U64 || no.type == Type::U64)) {
      chosen.type = Type::U64;
    }
    return chosen;
  }

 private:
  Constant binary(int weakest, unsigned depth) {
    Constant left = unary(depth);
    for (int strength = 0; (strength = precedence(lexer_.peek())) >= weakest;) {
      const Token op = lexer_.next();
      const Constant right = binary(strength + 1, depth + 1);
      const auto result = isFloat(left.type) || isFloat(right.type)
                              ? applyToReals(op.text, realValue(left), realValue(right))
                              : applyToIntegers(op.text, left, right);
      if (!result) lexer_.fail(op, quoted(op.text) + " is undefined for these constants");
      left = *result;
    }
    return left;
  }

  Constant unary(unsigned depth) {
    if (depth > limits::kExpressionDepth) {
      lexer_.failLimit(lexer_.peek(), "expression is nested too deeply", limits::kExpressionDepth);
    }
    if (lexer_.at(Token::Kind::Number)) return parseLiteral(lexer_, "a constant");
    if (lexer_.accept("WARP_SZ")) return {kWarpSize, Type::S64};
    if (lexer_.accept("+")) return unary(depth + 1);
    if (lexer_.accept("!")) return truth(integer(depth + 1) == 0);
    if (lexer_.accept("~")) return {~integer(depth + 1), Type::U64};
    if (lexer_.accept("-")) {
      const Constant value = unary(depth + 1);
      if (!isFloat(value.type)) return {-value.bits, value.type};
      return {value.bits ^ uint64_t{1} << (bitsOf(value.type) - 1), value.type};
    }
    if (!lexer_.accept("(")) lexer_.failExpected("a constant");
    if (lexer_.at(".s64") || lexer_.at(".u64")) {
      const Type type = lexer_.next().text == ".s64" ? Type::S64 : Type::U64;
      lexer_.expect(")");
      return {integer(depth + 1), type};
    }
    const Constant value = conditional(depth + 1);
    lexer_.expect(")");
    return value;
  }

  uint64_t integer(unsigned depth) {
    const Token start = lexer_.peek();
    const Constant value = unary(depth);
    if (isFloat(value.type)) lexer_.fail(start, "expected an integer");
    return value.bits;
  }

  Lexer& lexer_;
};

uint64_t checkRange(const Lexer& lexer, const Token& start, Constant constant,
                    std::string_view what, uint64_t limit) {
  if (isFloat(constant.type) || constant.bits > limit) {
    lexer.fail(start, "expected " + std::string(what) + " from 0 to " + std::to_string(limit));
  }
  return constant.bits;
}

}  // namespace

bool startsConstant(const Token& token) {
  if (token.kind == Token::Kind::Punctuation) {
    const char c = token.text.back();
    return c == '+' || c == '-' || c == '!' || c == '~' || c == '(';
  }
  return token.kind == Token::Kind::Number || token.text == "WARP_SZ";
}

Constant parseConstant(Lexer& lexer) { return Evaluator(lexer).conditional(0); }

int64_t parseDisplacement(Lexer& lexer) {
  if (!lexer.at("+") && !lexer.at("-")) return 0;
  const Token start = lexer.peek();
  return static_cast<int64_t>(
      checkRange(lexer, start, parseConstant(lexer), "an integer", UINT64_MAX));
}

uint64_t parseNumber(Lexer& lexer, std::string_view what, uint64_t limit) {
  const Token start = lexer.peek();
  return checkRange(lexer, start, parseLiteral(lexer, what), what, limit);
}

uint64_t parseCount(Lexer& lexer, std::string_view what, uint64_t limit) {
  const Token start = lexer.peek();
  return checkRange(lexer, start, parseConstant(lexer), what, limit);
}

}  // namespace ocelot::parser
