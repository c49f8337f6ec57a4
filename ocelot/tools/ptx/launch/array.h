#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Typed numbers and arrays of them. Everything here throws `hydrazine::Error` for bad input.
namespace ocelot::tools::ptx {

/// Holds every integer of every element type, and the difference of any two.
__extension__ using WideInteger = __int128;

/// Decimal or hexadecimal, or in floating-point notation if that is exact, as in "1e6".
WideInteger parseInteger(std::string_view text, WideInteger least, WideInteger most);
/// Also "inf" and "nan", with or without YAML's dot.
double parseReal(std::string_view text);

struct ElementType {
  /// As NumPy's `dtype.kind`, but for bfloat16, which NumPy lacks.
  enum class Kind : char { Bool = 'b', Unsigned = 'u', Signed = 'i', Float = 'f', Brain = 'B' };

  static std::span<const ElementType> all();
  /// By `name` or one of `otherNames`.
  static const ElementType& named(std::string_view name);

  bool isFloat() const { return kind == Kind::Float || kind == Kind::Brain; }
  /// For a type that is not floating-point.
  WideInteger least() const;
  WideInteger most() const;

  /// Each gives the bits of an element, and refuses a value that is out of range.
  uint64_t fromInteger(WideInteger value) const;
  uint64_t fromReal(double value) const;
  uint64_t parse(std::string_view text) const;
  /// With enough digits to be read back exactly.
  std::string print(uint64_t bits) const;

  std::string_view name;
  Kind kind;
  unsigned bytes;
  /// NumPy's and C's, separated by spaces.
  std::string_view otherNames;
};

struct Array {
  /// All zeros. Refuses a size that the machine's memory cannot hold.
  Array(const ElementType& elementType, std::vector<uint64_t> extents);

  /// How many bytes such an array has; the greatest number if that overflows.
  static uint64_t bytesFor(const ElementType& type, const std::vector<uint64_t>& shape);

  uint64_t count() const { return bytes.size() / type->bytes; }
  uint64_t at(uint64_t index) const;
  void set(uint64_t index, uint64_t bits);
  /// As nested YAML lists, with a line for each row.
  std::string print() const;

  const ElementType* type;
  /// Empty for a single number.
  std::vector<uint64_t> shape;
  /// Little-endian, with the last index varying fastest.
  std::string bytes;
};

}  // namespace ocelot::tools::ptx
