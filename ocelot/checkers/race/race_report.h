#pragma once

#include "ocelot/checkers/model/model.h"

namespace ocelot::checkers {

/// One side of a race.
struct Rival {
  Record record;
  unsigned lane = 0;
};

struct Place {
  /// Null for shared memory outside the known variables.
  const Object* object = nullptr;
  uint64_t address = 0;
};

/// `sameValue` says that both write it. Returns false if the settings excuse the race.
bool reportRace(Model& model, const Rival& earlier, const Rival& later, const Place& place,
                bool sameValue);

}  // namespace ocelot::checkers
