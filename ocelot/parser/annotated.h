#pragma once

#include <string>
#include <string_view>

#include "ocelot/ir/annotations.h"

namespace ocelot::parser {

/// As the other `parse`, for a module that is to be printed unchanged.
ir::Module parse(std::string_view text, std::string name, ir::Annotations& annotations);

}  // namespace ocelot::parser
