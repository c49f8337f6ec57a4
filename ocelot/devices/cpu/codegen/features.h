#pragma once

#include <string_view>

namespace ocelot::cpu {

/// What the host's vector units can do.
struct VectorFeatures {
  /// As LLVM lists them: "+avx2,-avx512f".
  std::string_view names;
  bool wideRegisters = false;
  bool gather = false;
  /// Gathers are microcode, and slower than loads lane by lane.
  bool slowGather = false;
  bool permutes = false;
  bool maskedMoves = false;
  bool halfConversion = false;
  bool maskRegisters = false;
};

}  // namespace ocelot::cpu
