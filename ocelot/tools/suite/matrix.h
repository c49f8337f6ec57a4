#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ocelot/tools/suite/run.h"

namespace ocelot::tools::suite {

/// The devices and the lists of checkers that are asked for. Adding a wrong one throws a
/// `hydrazine::Error`.
class Matrix {
 public:
  /// Takes one, or several with commas.
  void addDevices(std::string_view list);
  /// Takes a value of `ocelot run --check`, or "none".
  void addChecks(std::string_view list);

  /// `fallback` answers what this leaves open, and the configuration what both do. Checkers go with
  /// the emulator, and with another device only if this matrix names that.
  std::vector<Column> columns(const Matrix& fallback) const;

 private:
  std::vector<std::string> devices_;
  std::vector<std::string> checks_;
};

inline constexpr const char* kCpu = "cpu";
inline constexpr const char* kEmulator = "emulator";
inline constexpr const char* kNvidia = "nvidia";

}  // namespace ocelot::tools::suite
