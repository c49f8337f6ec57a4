#pragma once

#include <cstdint>
#include <vector>

#include "ocelot/parser/context.h"

namespace ocelot::parser {

/// Reads the value after `=`. `extents` are the array's dimensions; if the first is 0, the value
/// decides it.
void parseInitializer(Context& context, ir::Variable& variable, std::vector<uint64_t> extents);

}  // namespace ocelot::parser
