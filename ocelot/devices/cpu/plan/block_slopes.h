#pragma once

#include <optional>
#include <unordered_map>

#include "ocelot/analysis/shape_rules.h"

namespace ocelot::cpu {

/// Guesses of how far the address of each access moves from one block to the next along x.
class BlockSlopes {
 public:
  BlockSlopes(const ir::Function& function, const analysis::ShapeRules& rules);

  /// In bytes. Nothing if it depends on what is known only at run time.
  std::optional<int64_t> of(const ir::Instruction& access) const;

 private:
  std::unordered_map<const ir::Instruction*, int64_t> slopes_;
};

}  // namespace ocelot::cpu
