#pragma once

#include <string_view>

#include "ocelot/debugger/value.h"

/// C's arithmetic on values that have been read, in 64-bit integers and in doubles. What C leaves
/// undefined wraps, or throws `hydrazine::Error`.
namespace ocelot::debugger {

/// For `-`, `!` and `~`.
Value applyUnary(char symbol, const Value& operand);
/// For all but `&&` and `||`.
Value applyBinary(std::string_view symbol, const Value& left, const Value& right);

}  // namespace ocelot::debugger
