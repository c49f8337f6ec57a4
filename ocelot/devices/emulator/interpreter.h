#pragma once

#include "ocelot/devices/emulator/program.h"

namespace ocelot::emulator {

/// `Routine::resume` for a program.
void interpret(const Program& program, executive::Group& group, executive::Frame& frame);

/// The same, with events for the launch's observers.
void interpretObserved(const Program& program, executive::Group& group, executive::Frame& frame);

/// The same for a launch whose one observer is a `trace::Follower`.
void interpretFollowed(const Program& program, executive::Group& group, executive::Frame& frame);

}  // namespace ocelot::emulator
