#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ocelot/tools/suite/run.h"

namespace ocelot::tools::suite {

enum class Outcome : uint8_t { Passed, Failed, Skipped };

inline constexpr std::array<std::string_view, 3> kOutcomeNames = {"passed", "failed", "skipped"};

struct Result {
  std::string name;
  Column column;
  Outcome outcome = Outcome::Failed;
  /// Of a failure or a skip.
  std::string reason;
  /// Of the command alone, without its set-up.
  double seconds = 0;
  double cpuSeconds = 0;
  /// The log's path, if it is kept.
  std::string log;

  std::string title() const { return name + " [" + column.label() + "]"; }
};

using Results = std::span<const Result>;

}  // namespace ocelot::tools::suite
