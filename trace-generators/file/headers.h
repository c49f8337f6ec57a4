#pragma once

#include <string>
#include <string_view>

#include "ocelot/trace/trace_generator.h"

/// The contents of `Module` and `Launch` chunks. Decoding throws `Damage`.
namespace ocelot::generators {

std::string encodeModule(const ir::Module& module);
/// The instructions have the line numbers of the original PTX.
ir::Module decodeModule(std::string_view bytes);

struct LaunchHeader {
  /// A digest of the module's chunk, which names its file.
  uint64_t module = 0;
  std::string symbol;
  /// Without its code, process and outcome.
  trace::KernelLaunch launch;
};

std::string encodeLaunch(const LaunchHeader& header);
LaunchHeader decodeLaunch(std::string_view bytes);

std::string moduleFileName(uint64_t digest);

}  // namespace ocelot::generators
