#pragma once

#include <vector>

#include "ocelot/checkers/memory/pointer_plan.h"

namespace ocelot::checkers {

/// Where the pointers come from through which a kernel writes global memory.
struct WritePlan {
  WritePlan(const std::vector<Step>& steps, const PointerPlan& pointers, size_t symbolCount);

  /// False if it may also write elsewhere, or may let other launches follow a part of it.
  bool isComplete = true;
  /// Offsets in the kernel's parameters.
  std::vector<uint32_t> parameters;
  /// Indices into `FunctionSymbols::symbols`.
  std::vector<uint32_t> symbols;
};

}  // namespace ocelot::checkers
