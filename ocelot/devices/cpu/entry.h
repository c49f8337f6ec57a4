#pragma once

#include <string>

#include "ocelot/executive/routine.h"

/// The one symbol of libocelot-cpu.so, which the runtime loads on first use so that nothing else
/// depends on LLVM.
namespace ocelot::cpu {

struct Settings {
  /// Kernels may use any host address, so global addresses are checked for alignment alone.
  bool hostPointers = false;
  /// False for the classic `optimizationLevel: none`.
  bool optimise = true;
  /// If not empty, each function's LLVM IR and object code are written to this folder.
  std::string dumpFolder;
};

/// The caller owns the result.
using CreateEngine = executive::Engine* (*)(const Settings& settings);

constexpr const char* kLibraryName = "libocelot-cpu.so";
constexpr const char* kCreateEngineSymbol = "ocelotCreateCpuEngine";

}  // namespace ocelot::cpu
