#include "ocelot/debugger/operators.h"

#include <string>

#include "hydrazine/error.h"

namespace ocelot::debugger {
namespace {

using hydrazine::Error;

template <typename T>
std::optional<bool> compare(std::string_view symbol, T a, T b) {
  if (symbol == "==") return a == b;
  if (symbol == "!=") return a != b;
  if (symbol == "<") return a < b;
  if (symbol == "<=") return a <= b;
  if (symbol == ">") return a > b;
  if (symbol == ">=") return a >= b;
  return std::nullopt;
}

Value onReals(std::string_view symbol, double a, double b) {
  if (const auto holds = compare(symbol, a, b)) return Value::integer(*holds);
  if (symbol == "+") return Value::real(a + b);
  if (symbol == "-") return Value::real(a - b);
  if (symbol == "*") return Value::real(a * b);
  if (symbol == "/") return Value::real(a / b);
  throw Error(std::string(symbol) + " needs integers");
}

/// Each operand fits in 64 bits, signed or not, and only the low 64 of the result count.
uint64_t onIntegers(std::string_view symbol, __int128 a, __int128 b) {
  if (const auto holds = compare(symbol, a, b)) return *holds;
  if (b == 0 && (symbol == "/" || symbol == "%")) throw Error("division by zero");
  if ((b < 0 || b >= 64) && symbol.size() == 2) throw Error("a shift must be by 0 to 63 bits");
  // clang-format off
  switch (symbol.front()) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
    case '/': return a / b;
    case '%': return a % b;
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    case '<': return static_cast<uint64_t>(a) << b;
    default: return a >> b;
  }
  // clang-format on
}

__int128 widened(const Value& value) {
  return value.type.scalar == ir::Type::U64 ? __int128{value.bits} : __int128{value.asInteger()};
}

}  // namespace

Value applyUnary(char symbol, const Value& operand) {
  if (symbol == '!') return Value::integer(!operand.isTrue());
  if (symbol == '~') return applyBinary("^", operand, Value::integer(-1));
  return applyBinary("*", operand, Value::integer(-1));
}

Value applyBinary(std::string_view symbol, const Value& left, const Value& right) {
  if (left.type.isFloat() || right.type.isFloat()) {
    // Otherwise a float that is shown as 0.1 would not equal 0.1.
    const Type narrower =
        !right.type.isFloat() || (left.type.isFloat() && left.type.bytes() < right.type.bytes())
            ? left.type
            : right.type;
    if (symbol == "==" || symbol == "!=") {
      return onReals(symbol, left.convertedTo(narrower).asReal(),
                     right.convertedTo(narrower).asReal());
    }
    return onReals(symbol, left.asReal(), right.asReal());
  }
  if (symbol == "+" && right.type.isPointer() && !left.type.isPointer()) {
    return applyBinary(symbol, right, left);
  }
  if (left.type.isPointer() && (symbol == "+" || symbol == "-")) {
    const int64_t size = left.type.pointee().bytes();
    if (!right.type.isPointer()) {
      return {left.type, onIntegers(symbol, left.bits, widened(right) * size)};
    }
    if (symbol == "+") throw Error("two pointers cannot be added");
    return Value::integer(static_cast<int64_t>(left.bits - right.bits) / size);
  }
  return {{}, onIntegers(symbol, widened(left), widened(right))};
}

}  // namespace ocelot::debugger
