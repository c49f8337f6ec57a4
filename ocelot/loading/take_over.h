#pragma once

#include <link.h>

#include <string>

/// If a loaded file holds NVIDIA's runtime, makes each public function of that jump to the same
/// function of our stand-in. None of the file's code may have run. Failures are reported here.
extern "C" void ocelot_take_over(const link_map* object, const char* path) noexcept;

namespace ocelot::loading {

/// Says why NVIDIA's own code at this address is running, and what the user can do about it.
std::string whyNotTakenOver(const void* code);

}  // namespace ocelot::loading
