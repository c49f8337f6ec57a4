#pragma once

#include <cstdint>
#include <string>

namespace ocelot::runtime::capture {

/// What has come of running a captured launch again.
struct Verdict {
  enum class Kind : uint8_t {
    Equal,
    /// In memory, or in whether the launch fails.
    Different,
    /// It fails, and failed when it was captured.
    FailsAlike,
    /// It ran, but the capture has no result.
    NothingToCompare,
    /// It could not be run, or not as it was.
    Unknown,
  };

  Kind kind = Kind::Unknown;
  /// A clause, perhaps followed by indented lines.
  std::string text;
};

}  // namespace ocelot::runtime::capture
