#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ocelot/ir/type.h"

namespace ocelot::debugger {

/// A scalar, or a pointer of some depth to one. `None` is `void`.
struct Type {
  ir::Type scalar = ir::Type::S64;
  unsigned pointers = 0;

  bool isPointer() const { return pointers != 0; }
  bool isFloat() const;
  Type pointer() const { return {scalar, pointers + 1}; }
  Type pointee() const { return {scalar, pointers - 1}; }
  /// 1 for `void`, so that its pointers count bytes.
  unsigned bytes() const;
  std::string name() const;
};

/// A type as C++ or PTX spells it: "unsigned char const*", "f16". Empty for any other.
std::optional<Type> typeNamed(std::string_view text);

/// The result of an expression: bits, or a place in memory that has not been read yet.
struct Value {
  Type type;
  uint64_t bits = 0;
  /// Of a `.b128` register.
  uint64_t upperBits = 0;
  /// Generic.
  std::optional<uint64_t> address;
  /// Makes what lies at `address` an array of `type`.
  std::optional<uint64_t> count;

  static Value integer(int64_t number) { return {{}, static_cast<uint64_t>(number)}; }
  static Value real(double number);
  static Value at(Type type, uint64_t address, std::optional<uint64_t> count = {}) {
    return {.type = type, .address = address, .count = count};
  }

  // For a value that has been read.
  int64_t asInteger() const;
  double asReal() const;
  bool isTrue() const { return type.isFloat() ? asReal() != 0 : asInteger() != 0; }
  /// As a cast in C does.
  Value convertedTo(Type target) const;
  /// `format` is one of `kFormats`, or 0 for what suits the type. It shows the same bits in
  /// another way, and converts nothing.
  std::string text(char format = 0) const;
};

/// Hexadecimal, decimal, unsigned, binary, character and floating point, as in gdb.
constexpr std::string_view kFormats = "xdutcf";

}  // namespace ocelot::debugger
