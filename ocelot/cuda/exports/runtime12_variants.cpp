// The `_ptsz` and `_ptds` variants of the functions of CUDA 12's runtime.

#include "ocelot/cuda/exports/per_thread.h"
#include "ocelot/cuda/runtime12/api.h"

#define OCELOT_IMPLEMENTED(name)
#define OCELOT_UNSUPPORTED(name)
#include <exports.inc>
