#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ocelot::nvidia {

struct MachineCodeSymbols {
  std::vector<std::string> kernels;
  /// Every variable, and some things that are none.
  std::vector<std::string> data;
};

/// Of a cubin, or of the one in a fat binary or wrapper that a GPU of this capability would run.
/// Nothing if there is none.
std::optional<MachineCodeSymbols> readMachineCode(const void* image, unsigned capability);

}  // namespace ocelot::nvidia
