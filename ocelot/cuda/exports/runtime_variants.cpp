// The `_ptsz` and `_ptds` variants of the runtime API's functions.

#include "ocelot/cuda/exports/per_thread.h"
#include "ocelot/cuda/runtime/api.h"

#define OCELOT_IMPLEMENTED(name)
#define OCELOT_UNSUPPORTED(name)
#include <exports.inc>
