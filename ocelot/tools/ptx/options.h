#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hydrazine/error.h"

namespace ocelot::tools::ptx {

/// The exit status when an input is at fault, or a kernel fails.
constexpr int kFailureStatus = 1;

/// A mistake in the command line. Every other `hydrazine::Error` gives `kFailureStatus`.
class UsageError : public hydrazine::Error {
 public:
  using Error::Error;
};

/// The command line of any command of `ocelot ptx`; each takes only some of these.
struct Options {
  std::vector<std::string> files;
  /// Empty for standard output.
  std::string output;
  /// Numbers or names; empty for all.
  std::vector<std::string> modules;
  /// "sm_80" or "all"; empty for the one that Ocelot would run.
  std::string target;
  /// Names or patterns; empty for all.
  std::vector<std::string> kernels;
  std::vector<std::string> passes;
  std::vector<std::string> analyses;
  std::optional<std::array<uint32_t, 3>> block;
  bool list = false;
  bool json = false;
  bool brief = false;
  bool undefined = false;
  /// Options of `ocelot run`, with their values.
  std::vector<std::string> settings;
};

}  // namespace ocelot::tools::ptx
