#pragma once

#include <memory>

#include "ocelot/executive/routine.h"

/// The device that interprets pre-decoded PTX, one warp of 32 lanes at a time.
namespace ocelot::emulator {

struct Settings {
  /// Whether a launch without observers may run optimised functions. An observed one never does.
  bool optimise = true;
};

std::unique_ptr<executive::Engine> createEngine(const Settings& settings = {});

}  // namespace ocelot::emulator
