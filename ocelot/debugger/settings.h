#pragma once

#include <string>

namespace ocelot::debugger {

/// See docs/debugger.md.
struct Settings {
  bool enabled = false;
  /// Asks for commands before the first launch.
  bool promptsFirst = false;
  /// Stops at the start of every kernel, or of the one with this name.
  bool stopsInEveryKernel = false;
  std::string kernel;
  /// To be run before any from the terminal, one to a line.
  std::string commands;
  /// Never uses the terminal.
  bool batch = false;

  bool operator==(const Settings&) const = default;
};

}  // namespace ocelot::debugger
