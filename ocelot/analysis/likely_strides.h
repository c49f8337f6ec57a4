#pragma once

#include <optional>
#include <vector>

#include "ocelot/analysis/shape_rules.h"

namespace ocelot::analysis {

/// Guesses for the registers that cannot be proved affine, but are so in most groups of lanes: a
/// clamped or wrapped index, the row and column of `i / n` and `i % n`, a counter that outlives a
/// divergent loop. Whoever uses a guess must test it at run time.
class LikelyStrides {
 public:
  LikelyStrides(const ir::Function& function, const ShapeRules& rules, const LaneLayout& layout);

  /// The likely difference between neighbouring lanes; the proved one if there is one.
  std::optional<int64_t> of(ir::RegisterId id) const;

  struct Guess {
    /// In the order in which a guess can change.
    enum class Kind : uint8_t {
      Unseen,
      /// Made of uniform values alone, though lanes may have chosen differently among them.
      Chosen,
      /// Changes once in many lanes, as a quotient does.
      Steady,
      Strided,
      Unknown,
    };

    Kind kind = Kind::Unseen;
    int64_t stride = 0;

    bool operator==(const Guess&) const = default;
  };

 private:
  std::vector<Guess> guesses_;
  std::vector<bool> isUniform_;
};

}  // namespace ocelot::analysis
