#pragma once

namespace ocelot::runtime {

/// The CUDA function by which this thread has entered the library that holds `code`, under the name
/// that the program's source has for it: `cuMemAlloc` for `cuMemAlloc_v2`. Null if there is none.
/// The text lasts as long as the process.
const char* entryPointAbove(const void* code);

}  // namespace ocelot::runtime
