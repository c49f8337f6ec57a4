#pragma once

#include <string_view>
#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::transforms {

/// Links separately compiled modules into one. A `.visible` definition beats `.common` ones, of
/// which the largest beats `.weak` ones, of which the first stays. A symbol that nobody defines is
/// left as a declaration. An internal symbol whose name is taken is renamed: see `originalName`.
/// Throws `hydrazine::Error` if a symbol is defined twice, or if its uses disagree on what it is.
ir::Module link(std::vector<ir::Module> modules);

/// A symbol's name before `link` renamed it; any other name is returned as it is. Symbols that
/// shared a name stay in the order of their modules.
std::string_view originalName(std::string_view name);

}  // namespace ocelot::transforms
