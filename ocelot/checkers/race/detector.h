#pragma once

#include "ocelot/checkers/model/model.h"

namespace ocelot::checkers {

/// Checks runs against the past accesses of their bytes, and adds them to those. `target` gives
/// their one memory. `ticket` is that of the asynchronous copy that makes them, or 0; `accesses`
/// are all those of their event.
void detectRaces(Model& model, const Cursor& at, std::span<const Run> runs, const Target& target,
                 uint32_t ticket, std::span<const trace::Access> accesses);

/// One end of one row of a copy or fill.
struct CopiedRange {
  Object& object;
  uint64_t address = 0;
  uint64_t bytes = 0;
  bool isWritten = false;
  /// For a write, the start of what it will copy; null for a fill.
  const std::byte* source = nullptr;
};

void detectRaces(Model& model, Activity& activity, const trace::CopyEvent& copy,
                 const CopiedRange& range);

}  // namespace ocelot::checkers
