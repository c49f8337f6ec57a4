#pragma once

#include <vector>

#include "ocelot/checkers/model/model.h"

namespace ocelot::checkers {

/// Reports the allocations that are still live, and those in `abandoned`, as one finding for each
/// place that has made some.
void reportLeaks(Model& model, std::vector<ObjectId> abandoned);

}  // namespace ocelot::checkers
