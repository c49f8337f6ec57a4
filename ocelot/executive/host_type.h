#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "ocelot/ir/module.h"

namespace ocelot::executive {

/// As much of a C++ type as matters when a value passes between the host and PTX.
struct HostType {
  enum class Kind : uint8_t { Unsigned, Signed, Float, Pointer, Other };

  Kind kind = Kind::Other;
  uint32_t bytes = 0;

  template <typename T>
  static constexpr HostType of() {
    if constexpr (std::is_enum_v<T>) {
      return of<std::underlying_type_t<T>>();
    } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
      return {Kind::Pointer, sizeof(T)};
    } else if constexpr (std::is_floating_point_v<T>) {
      return {Kind::Float, sizeof(T)};
    } else if constexpr (std::is_integral_v<T>) {
      return {std::is_signed_v<T> ? Kind::Signed : Kind::Unsigned, sizeof(T)};
    } else {
      return {Kind::Other, sizeof(T)};
    }
  }

  /// The type of a parameter or result of `function`. One that is mere bits, as `.b32` is, is
  /// `Other`.
  static HostType declared(const ir::Function& function, const ir::Operand& formal);

  bool isInteger() const { return kind == Kind::Unsigned || kind == Kind::Signed; }
  /// Whether the sizes agree, and the two do not differ on being floating point.
  bool fits(HostType other) const;
  /// "an integer of 4 bytes".
  std::string text() const;
};

}  // namespace ocelot::executive
