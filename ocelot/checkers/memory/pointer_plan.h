#pragma once

#include <vector>

#include "ocelot/checkers/model/step.h"

namespace ocelot::checkers {

/// How the instructions of a function carry pointers. Only the registers that may both come from a
/// variable or from memory, and lead to an address or to memory, are followed.
struct PointerPlan {
  /// Where a tag is kept. The tag in slot 0 is always `kNoObject`, and the symbols' come next.
  using Slot = uint32_t;
  static constexpr Slot kFirstSymbol = 1;

  enum class Rule : uint8_t {
    /// It writes no register that is followed.
    Ignore,
    /// Its results are no pointers.
    Clear,
    /// `a`, unless `b` is a distance between objects: moves, masks and scaled offsets.
    Offset,
    Sum,
    Difference,
    Select,
    Load,
    Store,
  };

  struct Entry {
    Rule rule = Rule::Ignore;
    Slot result = 0;
    Slot a = 0;
    Slot b = 0;
    /// Of the addresses that it reads from and writes to.
    Slot read = 0;
    Slot written = 0;
  };

  PointerPlan(const ir::Function& code, const std::vector<Step>& steps,
              const trace::FunctionSymbols& symbols);

  /// By instruction.
  std::vector<Entry> entries;
  /// By register; 0 for one that is not followed.
  std::vector<Slot> slots;
  Slot slotCount = 0;
};

}  // namespace ocelot::checkers
