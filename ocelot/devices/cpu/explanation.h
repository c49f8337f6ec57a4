#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "ocelot/devices/cpu/plan/plan.h"

namespace ocelot::cpu {

/// One way in which the code for a function executes an instruction.
struct Treatment {
  enum class Kind : uint8_t {
    /// An access whose lanes are `stride` bytes apart.
    Regular,
    /// An access with an address for each lane.
    Gathered,
    CallsOut,
  };

  Kind kind = Kind::Regular;
  int64_t stride = 0;

  bool operator==(const Treatment&) const = default;
};

/// What the setting `jit.explain` prints about one compiled function.
class Explanation {
 public:
  /// `filter` is a part of the kernel's name, mangled or not.
  static bool selects(const std::string& filter, const executive::Kernel& kernel);

  explicit Explanation(const Plan& plan) : plan_(plan) {}

  /// Of several treatments of one instruction, the preferred comes first.
  void note(const ir::Instruction& instruction, Treatment treatment);
  std::string text() const;

  std::string processor;
  std::chrono::duration<double, std::milli> time = {};
  bool isFromCache = false;
  uint64_t objectBytes = 0;
  /// The files that have been written, without their extensions; or empty.
  std::string dumpStem;

 private:
  std::string describeInstructions() const;

  const Plan& plan_;
  std::unordered_map<const ir::Instruction*, std::vector<Treatment>> treatments_;
};

}  // namespace ocelot::cpu
