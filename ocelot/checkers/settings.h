#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ocelot::checkers {

enum class Check : uint8_t { Memory, Race, Init, Sync, Leak };

/// By `Check`.
constexpr std::array<std::string_view, 5> kCheckNames = {"memory", "race", "init", "sync", "leak"};

/// See docs/checkers.md.
struct Settings {
  /// By `Check`.
  std::array<bool, kCheckNames.size()> checks = {};
  bool sameValueRaces = false;
  bool lockstep = false;
  bool builtinSuppressions = true;
  std::vector<std::string> suppressionFiles;
  std::string jsonFile;
  std::string sarifFile;
  /// For a program that has findings and would have succeeded.
  int exitStatus = 66;

  bool has(Check check) const { return checks[static_cast<size_t>(check)]; }
  void set(Check check, bool on) { checks[static_cast<size_t>(check)] = on; }
  bool any() const { return checks != decltype(checks){}; }
  bool operator==(const Settings&) const = default;
};

}  // namespace ocelot::checkers
