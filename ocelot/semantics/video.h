#pragma once

#include <cstdint>
#include <optional>

#include "ocelot/ir/instruction.h"

/// The modifiers of the SIMD video instructions, which the JIT has code for too.
namespace ocelot::semantics::video {

// clang-format off
enum class Primary : uint8_t {
  Add, Subtract, Average, Distance, Min, Max, ShiftLeft, ShiftRight,
  Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual,
};
// clang-format on

struct SimdForm {
  static constexpr bool kIsDetail = true;
  /// For each element, four bits that say which element of the pair {b, a} it is.
  uint16_t aSelector = 0;
  uint16_t bSelector = 0;
  /// One bit for each element that counts.
  uint8_t elements = 0;
  Primary primary = Primary::Add;
  /// Otherwise the elements are halves.
  bool ofBytes : 1 = false;
  bool dSigned : 1 = false;
  bool aSigned : 1 = false;
  bool bSigned : 1 = false;
  bool saturates : 1 = false;
  bool accumulates : 1 = false;
};

/// Nothing for any other instruction.
std::optional<SimdForm> simdFormOf(const ir::Instruction& instruction);

}  // namespace ocelot::semantics::video
