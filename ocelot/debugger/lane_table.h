#pragma once

#include <functional>
#include <string>

#include "ocelot/debugger/warp.h"

namespace ocelot::debugger {

/// Shows a text for each of some lanes after a title: once if it is the same in all, and else in
/// rows. Lanes for which `textOf` throws `hydrazine::Error` get a dash; if all do, that is thrown.
std::string tabulateLanes(const std::string& title, LaneMask lanes,
                          const std::function<std::string(unsigned)>& textOf);

}  // namespace ocelot::debugger
