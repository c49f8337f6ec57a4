// The `_ptsz` and `_ptds` variants of the driver API's functions.

#include "ocelot/cuda/driver/api.h"
#include "ocelot/cuda/exports/per_thread.h"

#define OCELOT_IMPLEMENTED(name)
#define OCELOT_UNSUPPORTED(name)
#include <exports.inc>
