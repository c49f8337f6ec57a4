#pragma once

#include "ocelot/parser/context.h"

namespace ocelot::parser {

/// Reads a function from its `.entry` or `.func`, and adds it to the module. Inside another
/// function it can only be declared.
void parseFunction(Context& context, ir::Linkage linkage);

/// Whether two declarations agree, so that a call checked against one fits the other.
bool sameTypes(const ir::Prototype& a, const ir::Prototype& b);

}  // namespace ocelot::parser
