#pragma once

namespace ocelot::cpu {

/// What the host's vector units can do.
struct VectorFeatures {
  bool gather = false;
  bool maskedMoves = false;
  bool halfConversion = false;
  bool maskRegisters = false;
};

}  // namespace ocelot::cpu
