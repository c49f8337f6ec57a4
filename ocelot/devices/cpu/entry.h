#pragma once

#include "ocelot/devices/cpu/settings.h"
#include "ocelot/executive/routine.h"

/// The one symbol of libocelot-cpu.so, which the runtime loads on first use so that nothing else
/// depends on LLVM.
namespace ocelot::cpu {

/// The caller owns the result.
using CreateEngine = executive::Engine* (*)(const Settings& settings);

constexpr const char* kLibraryName = "libocelot-cpu.so";
constexpr const char* kCreateEngineSymbol = "ocelotCreateCpuEngine";

}  // namespace ocelot::cpu
