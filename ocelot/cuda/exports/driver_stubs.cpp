// The driver API's functions that Ocelot lacks, and the list of all. Arguments do not matter for
// either, so this file does without the toolkit's declarations.

#include "ocelot/cuda/boundary.h"
#include "ocelot/cuda/driver/symbols.h"

#define OCELOT_IMPLEMENTED(name) extern "C" ocelot::cuda::Status name();
#define OCELOT_PER_THREAD(variant, plain) OCELOT_IMPLEMENTED(variant)
#define OCELOT_UNSUPPORTED(name) \
  extern "C" ocelot::cuda::Status name() { return ocelot::cuda::reportUnsupported(#name); }
#include <exports.inc>
#undef OCELOT_IMPLEMENTED
#undef OCELOT_UNSUPPORTED

namespace ocelot::cuda {

std::span<const DriverSymbol> driverSymbols() {
#define OCELOT_IMPLEMENTED(name) {#name, reinterpret_cast<void*>(&name)},
#define OCELOT_UNSUPPORTED(name) OCELOT_IMPLEMENTED(name)
  static const DriverSymbol symbols[] = {
#include <exports.inc>
  };
  return symbols;
}

}  // namespace ocelot::cuda
