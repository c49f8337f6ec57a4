#pragma once

#include <functional>
#include <string_view>

#include "ocelot/debugger/scope.h"

namespace ocelot::debugger {

/// A parsed expression. Throws `hydrazine::Error` if it has no value in the scope.
using Expression = std::function<Value(const Scope&)>;

/// C's operators without side effects, gdb's `@`, and the names of spaces: see docs/debugger.md.
/// Throws `hydrazine::Error`.
Expression parseExpression(std::string_view text);

}  // namespace ocelot::debugger
