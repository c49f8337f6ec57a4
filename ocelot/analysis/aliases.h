#pragma once

#include <optional>
#include <vector>

#include "ocelot/analysis/memory_accesses.h"
#include "ocelot/analysis/values.h"

namespace ocelot::analysis {

/// Which accesses of a function can touch the same bytes. Two cannot if they are in different state
/// spaces, in different variables, or at different offsets from the same value. As in C, arithmetic
/// is taken not to lead from one variable into another.
struct Aliases {
  Aliases(const ir::Function& function, Manager& analyses);

  /// A variable of the function or of the module.
  struct Symbol {
    /// `Variable` or `Global`.
    ir::Operand::Kind kind;
    uint32_t id;

    bool operator==(const Symbol&) const = default;
  };

  /// Where an access is.
  struct Place {
    MemoryAccess access;
    /// The variable that it lies in, if that is known.
    std::optional<Symbol> variable;
    /// The address is this value plus `offset`. Without a value, `offset` counts from the start of
    /// `variable`, or else from 0.
    ValueId base = kNoValue;
    int64_t offset = 0;
  };

  enum class Overlap : uint8_t { Never, Maybe, Exactly };

  /// In constant time. Where the two share a `base`, the answer is for one thread and one execution
  /// of the instruction that makes the base: not for two threads, nor for two turns of a loop that
  /// changes it.
  static Overlap compare(const ir::Module& module, const Place& a, const Place& b);

  /// For those of `MemoryAccesses` that are in reachable blocks, in the same order.
  std::vector<Place> places;
};

}  // namespace ocelot::analysis
