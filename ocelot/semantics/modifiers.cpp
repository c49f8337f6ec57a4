#include "ocelot/semantics/modifiers.h"

namespace ocelot::semantics {

FloatModifiers floatModifiersOf(const ir::Instruction& instruction) {
  struct Spelling {
    std::string_view toFloat;
    std::string_view toIntegral;
    Rounding rounding;
  };
  static constexpr Spelling kRoundings[] = {{"rn", "rni", Rounding::Nearest},
                                            {"rz", "rzi", Rounding::Zero},
                                            {"rm", "rmi", Rounding::Down},
                                            {"rp", "rpi", Rounding::Up}};
  FloatModifiers modifiers{.flush = instruction.has("ftz"),
                           .saturate = instruction.has("sat"),
                           .rectify = instruction.has("relu"),
                           .finite = instruction.has("satfinite"),
                           .keepNan = instruction.has("NaN"),
                           .xorSign = instruction.has("xorsign")};
  for (const auto& [toFloat, toIntegral, rounding] : kRoundings) {
    if (instruction.has(toFloat) || instruction.has(toIntegral)) {
      modifiers.rounding = rounding;
      modifiers.integral = instruction.has(toIntegral);
    }
  }
  return modifiers;
}

}  // namespace ocelot::semantics
