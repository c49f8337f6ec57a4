#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace ocelot::analysis {

/// How a value differs from lane to lane.
struct Shape {
  enum class Kind : uint8_t {
    /// No definition has been seen yet.
    Undefined,
    /// `base + stride * lane`, wrapping at the value's width. Uniform if the stride is 0.
    Affine,
    /// A 64-bit `offset + scale * extend(index)`, with a uniform offset and a 32-bit index. The
    /// index may wrap between lanes, which is why an address like `p + i` is not simply affine.
    Indexed,
    Varying,
  };

  Kind kind = Kind::Undefined;
  /// Low bits known to be zero: of the base, of the offset, or of every lane of a varying value.
  uint8_t zeroBits = 64;
  /// For `Indexed`: how the index is extended, and whether it is affine with `stride`.
  bool signedIndex = false;
  bool affineIndex = false;
  int64_t stride = 0;
  int64_t scale = 0;
  /// Of a uniform value, if known; zero-extended.
  std::optional<uint64_t> constant;

  static Shape uniform(unsigned zeroBits = 0) { return affine(0, zeroBits); }
  static Shape affine(int64_t stride, unsigned zeroBits);
  static Shape varying(unsigned zeroBits = 0);
  static Shape of(uint64_t constant);

  bool isAffine() const { return kind == Kind::Affine; }
  bool isUniform() const { return isAffine() && stride == 0; }
  bool isIndexed() const { return kind == Kind::Indexed; }
  bool isVarying() const { return kind == Kind::Varying; }

  /// Low bits known to be zero in every lane.
  unsigned zeroBitsInAllLanes() const;

  /// For an affine value whose base has zeros wherever `stride * lane` can have ones, so that no
  /// lane carries into the base: the number of low bits that this takes.
  std::optional<unsigned> laneBits(unsigned lanes) const;

  /// The value's lowest `bits` bits.
  Shape truncated(unsigned bits) const;

  bool operator==(const Shape&) const = default;
};

/// The most precise shape that describes both.
Shape join(const Shape& a, const Shape& b);

/// "uniform", "affine(4)", "indexed(4 * affine(1))", "varying".
std::string describe(const Shape& shape);

}  // namespace ocelot::analysis
