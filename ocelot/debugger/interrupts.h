#pragma once

#include <cstdint>

/// Ctrl-C. It is noted for the debugger to take. If it comes again before that, the program is
/// busy on the host, and gets it as if there were no debugger.
namespace ocelot::debugger::interrupts {

enum class Activity : uint8_t { Host, Kernel, Prompt };

/// Takes `SIGINT` over, also from a handler that the program has installed since the last call.
void capture();
/// Gives it back.
void release();
void setActivity(Activity activity);

/// Whether one has come and is not taken yet.
bool isPending();
/// The same, and takes it.
bool take();
/// Waits until a file can be read, and returns true, or until one is pending.
bool awaitInput(int descriptor);

}  // namespace ocelot::debugger::interrupts
