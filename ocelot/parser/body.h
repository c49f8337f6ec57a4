#pragma once

#include "ocelot/parser/context.h"

namespace ocelot::parser {

/// Reads a function's body from its opening brace, and closes the scope of its parameters.
void parseBody(Context& context, ir::Function& function);

}  // namespace ocelot::parser
