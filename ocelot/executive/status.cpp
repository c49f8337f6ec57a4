#include "ocelot/executive/status.h"

namespace ocelot::executive {

void fail(Status status, const std::string& text) { throw StatusError(status, text); }

}  // namespace ocelot::executive
