#include "ocelot/debugger/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/debugger/operators.h"
#include "ocelot/debugger/words.h"

namespace ocelot::debugger {
namespace {

using hydrazine::Error;

/// This also bounds how deep the parser and the evaluation recurse.
constexpr size_t kMostCharacters = 1000;

struct Operator {
  std::string_view symbol;
  int precedence;
};

// Longer symbols come before those that they start with.
constexpr Operator kOperators[] = {{"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7},
                                   {">=", 7}, {"<<", 8}, {">>", 8}, {"|", 3},  {"^", 4},
                                   {"&", 5},  {"<", 7},  {">", 7},  {"@", 9},  {"+", 10},
                                   {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};

std::optional<ir::Space> spaceNamed(std::string_view word) {
  using enum ir::Space;
  if (word == "constant") return Const;
  for (const ir::Space space : {Global, Shared, Local, Param}) {
    if (word == ir::nameOf(space)) return space;
  }
  return std::nullopt;
}

bool isInWord(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$' ||
         letter == '.';
}

Value pointee(const Value& pointer) {
  if (!pointer.type.isPointer()) throw Error("that is no pointer; cast it, as in (float*)%rd1");
  return Value::at(pointer.type.pointee(), pointer.bits);
}

uint64_t addressOf(const Value& value, std::string_view symbol) {
  if (!value.address) throw Error(fmt::format("{} needs something that is in memory", symbol));
  return *value.address;
}

Value combine(std::string_view symbol, const Expression& left, const Expression& right,
              const Scope& scope) {
  const Value first = left(scope);
  const auto second = [&] { return scope.load(right(scope)); };
  if (symbol == "@") {
    const int64_t count = second().asInteger();
    if (count < 1) throw Error("the count after @ must be at least 1");
    return Value::at(first.type, addressOf(first, symbol), count);
  }
  if (symbol == "&&") return Value::integer(scope.load(first).isTrue() && second().isTrue());
  if (symbol == "||") return Value::integer(scope.load(first).isTrue() || second().isTrue());
  return applyBinary(symbol, scope.load(first), second());
}

/// Without a `type`, a pointer keeps its own and an integer becomes a `void*`.
Expression cast(std::optional<ir::Space> space, std::optional<Type> type, Expression operand) {
  return [=, operand = std::move(operand)](const Scope& scope) {
    const Value from = scope.load(operand(scope));
    const Type own = from.type.isPointer() ? from.type : Type{ir::Type::None, 1};
    Value to = from.convertedTo(type.value_or(own));
    if (space) to.bits = toGeneric(*space, to.bits);
    return to;
  };
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(hydrazine::trim(text)) {}

  Expression whole() {
    Expression expression = binary(0);
    if (rest_.starts_with('=')) throw Error("values cannot be changed; to compare, use ==");
    if (!rest_.empty()) fail("an operator");
    return expression;
  }

 private:
  [[noreturn]] void fail(std::string_view expected) const {
    throw Error(rest_.empty() ? fmt::format("expected {} at the end", expected)
                              : fmt::format("expected {} at '{}'", expected, rest_));
  }

  void skip(size_t count) { rest_ = hydrazine::trim(rest_.substr(count)); }

  bool accept(std::string_view symbol) {
    const bool found = rest_.starts_with(symbol);
    if (found) skip(symbol.size());
    return found;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) fail(symbol);
  }

  std::string_view nextWord() const {
    const auto* begin = rest_.begin() + (rest_.starts_with('%') ? 1 : 0);
    return {rest_.begin(), std::find_if_not(begin, rest_.end(), isInWord)};
  }

  Expression binary(int below) {
    Expression left = unary();
    while (true) {
      const auto* next = std::ranges::find_if(
          kOperators, [&](const Operator& known) { return rest_.starts_with(known.symbol); });
      if (next == std::end(kOperators) || next->precedence <= below) return left;
      skip(next->symbol.size());
      left = [next, left = std::move(left), right = binary(next->precedence)](const Scope& scope) {
        return combine(next->symbol, left, right, scope);
      };
    }
  }

  Expression unary() {
    if (const auto space = spaceNamed(nextWord())) {
      skip(nextWord().size());
      return cast(space, std::nullopt, unary());
    }
    if (Expression converted = tryCast()) return converted;
    if (rest_.find_first_of("-!~*&") != 0) return postfix();
    const char symbol = rest_.front();
    skip(1);
    return [symbol, operand = unary()](const Scope& scope) {
      const Value value = operand(scope);
      if (symbol == '&') return Value{value.type.pointer(), addressOf(value, "&")};
      return symbol == '*' ? pointee(scope.load(value)) : applyUnary(symbol, scope.load(value));
    };
  }

  /// Null, with nothing consumed, unless a type in parentheses comes next.
  Expression tryCast() {
    const size_t closing = rest_.find(')');
    if (!rest_.starts_with('(') || closing == rest_.npos) return nullptr;
    std::string_view name = rest_.substr(1, closing - 1);
    std::string_view afterSpace = name.substr(name.starts_with('@') ? 1 : 0);
    const auto space = spaceNamed(takeWord(afterSpace));
    if (space) name = afterSpace;
    const auto type = typeNamed(name);
    if (!type) return nullptr;
    if (space && !type->isPointer()) throw Error("only a pointer can have a space");
    skip(closing + 1);
    return cast(space, type, unary());
  }

  Expression postfix() {
    Expression base = primary();
    while (accept("[")) {
      base = [base = std::move(base), index = binary(0)](const Scope& scope) {
        return pointee(combine("+", base, index, scope));
      };
      expect("]");
    }
    return base;
  }

  Expression primary() {
    if (accept("(")) {
      Expression inner = binary(0);
      expect(")");
      return inner;
    }
    const std::string_view word = nextWord();
    if (word.empty() || word == "%") fail("a value");
    if (word.find_first_of(".0123456789") == 0) {
      return [value = number()](const Scope& /*scope*/) { return value; };
    }
    skip(word.size());
    return [name = std::string(word)](const Scope& scope) { return scope.lookUp(name); };
  }

  Value number() {
    const std::string_view word = nextWord();
    const bool isHexadecimal = word.starts_with("0x") || word.starts_with("0X");
    const bool isReal = !isHexadecimal && word.find_first_of(".eE") != word.npos;
    const char* digits = rest_.begin() + (isHexadecimal ? 2 : 0);
    double real = 0;
    uint64_t integer = 0;
    const auto [end, error] =
        isReal ? std::from_chars(digits, rest_.end(), real)
               : std::from_chars(digits, rest_.end(), integer, isHexadecimal ? 16 : 10);
    const std::string_view suffix(end, std::find_if_not(end, rest_.end(), isInWord));
    if (error != std::errc{} || suffix.find_first_not_of(isReal ? "fF" : "uUlL") != suffix.npos) {
      throw Error(fmt::format("'{}' is not a number that fits in 64 bits", word));
    }
    skip(suffix.end() - rest_.begin());
    if (isReal)
      return Value::real(real).convertedTo({suffix.empty() ? ir::Type::F64 : ir::Type::F32});
    return {{integer > INT64_MAX ? ir::Type::U64 : ir::Type::S64}, integer};
  }

  std::string_view rest_;
};

}  // namespace

Expression parseExpression(std::string_view text) {
  if (hydrazine::trim(text).empty()) throw Error("expected an expression");
  if (text.size() > kMostCharacters) {
    throw Error(fmt::format("an expression may have at most {} characters", kMostCharacters));
  }
  return Parser(text).whole();
}

}  // namespace ocelot::debugger
