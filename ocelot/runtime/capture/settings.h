#pragma once

#include <string>

#include "trace-generators/settings.h"

namespace ocelot::runtime::capture {

/// How far two floating-point results may lie apart: by either measure.
struct Tolerance {
  double relative = 0;
  double absolute = 0;

  bool any() const { return relative != 0 || absolute != 0; }
  bool operator==(const Tolerance&) const = default;
};

/// See docs/capture.md.
struct Settings {
  /// Empty if nothing is to be saved.
  std::string folder;
  std::string prefix;
  std::string suffix = ".capture";
  generators::Selection saved;
  generators::Selection verified;
  Tolerance tolerance;
  /// How long to wait for work that may itself be waiting for the program.
  unsigned patienceSeconds = 10;
  /// The same on the second device.
  unsigned verifySeconds = 60;

  bool operator==(const Settings&) const = default;
};

}  // namespace ocelot::runtime::capture
