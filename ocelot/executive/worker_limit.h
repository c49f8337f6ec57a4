#pragma once

#include <atomic>

namespace ocelot::executive {

/// The most host threads that a launch takes when it starts, whatever its device's settings allow.
/// Never 0.
extern std::atomic<unsigned> workerLimit;

}  // namespace ocelot::executive
