// The runtime API's functions that Ocelot lacks. They ignore their arguments, so they are defined
// without the toolkit's declarations.

#include "ocelot/cuda/boundary.h"
#include "ocelot/runtime/thread_state.h"

#define OCELOT_IMPLEMENTED(name)
#define OCELOT_PER_THREAD(variant, plain)
#define OCELOT_UNSUPPORTED(name)                                                                   \
  extern "C" ocelot::cuda::Status name() {                                                         \
    return ocelot::runtime::ThreadState::get().lastError = ocelot::cuda::reportUnsupported(#name); \
  }
#include <exports.inc>
