#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::cpu {

/// Bit n stands for `PointerParameters::all()[n]`.
using PointerSet = uint64_t;

/// The accesses whose address is a kernel's parameter plus offsets that are aligned and far smaller
/// than the unmapped space around device memory. A launch tests the parameter once in their stead.
class PointerParameters {
 public:
  struct Pointer {
    /// Among the kernel's parameters.
    uint32_t offset = 0;
    /// The widest access through it; 0 if there is none.
    uint32_t alignment = 0;

    /// Null if the launch has too few parameters.
    uint64_t valueIn(std::span<const std::byte> parameters) const;
  };

  explicit PointerParameters(const ir::Function& function);

  const std::vector<Pointer>& all() const { return pointers_; }

  /// Those that an access's address can come from; none if it is not known to.
  PointerSet originsOf(const ir::Instruction& access) const;
  /// Whether an access needs no test, given that these pointers have passed theirs.
  bool covers(const ir::Instruction& access, PointerSet valid) const;

 private:
  std::vector<Pointer> pointers_;
  std::unordered_map<const ir::Instruction*, PointerSet> origins_;
};

}  // namespace ocelot::cpu
