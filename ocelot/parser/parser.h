#pragma once

#include <string>
#include <string_view>

#include "ocelot/ir/module.h"

namespace ocelot::parser {

/// Parses and verifies PTX text. Throws `hydrazine::Error` with `name`, the line, the column and
/// the offending text.
ir::Module parse(std::string_view text, std::string name = "<ptx>");

}  // namespace ocelot::parser
