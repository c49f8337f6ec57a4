#include "ocelot/analysis/shape.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "hydrazine/bits.h"

namespace ocelot::analysis {
namespace {

unsigned trailingZeros(int64_t value) { return std::countr_zero(static_cast<uint64_t>(value)); }

}  // namespace

Shape Shape::affine(int64_t stride, unsigned zeroBits) {
  return {.kind = Kind::Affine,
          .zeroBits = static_cast<uint8_t>(std::min(zeroBits, 64U)),
          .stride = stride};
}

Shape Shape::varying(unsigned zeroBits) {
  return {.kind = Kind::Varying, .zeroBits = static_cast<uint8_t>(std::min(zeroBits, 64U))};
}

Shape Shape::of(uint64_t constant) {
  Shape shape = uniform(std::countr_zero(constant));
  shape.constant = constant;
  return shape;
}

unsigned Shape::zeroBitsInAllLanes() const {
  return std::min<unsigned>(zeroBits, trailingZeros(isIndexed() ? scale : stride));
}

std::optional<unsigned> Shape::laneBits(unsigned lanes) const {
  // The limit keeps the bits clear of the sign of any type of 32 bits or more.
  if (!isAffine() || stride < 0 || stride > (1 << 24)) return std::nullopt;
  const unsigned bits = std::bit_width(static_cast<uint64_t>(stride) * (lanes - 1));
  return bits <= zeroBits ? std::optional(bits) : std::nullopt;
}

Shape Shape::truncated(unsigned bits) const {
  if (bits >= 64 || kind == Kind::Undefined) return *this;
  if (constant) return of(*constant & hydrazine::lowBits(bits));
  if (isAffine()) return affine(hydrazine::signExtend(stride, bits), zeroBits);
  if (isIndexed() && affineIndex) {
    const uint64_t step = static_cast<uint64_t>(stride) * scale;
    return affine(hydrazine::signExtend(step, bits), zeroBitsInAllLanes());
  }
  return varying(zeroBitsInAllLanes());
}

Shape join(const Shape& a, const Shape& b) {
  if (a.kind == Shape::Kind::Undefined) return b;
  if (b.kind == Shape::Kind::Undefined || a == b) return a;
  const uint8_t zeroBits = std::min(a.zeroBits, b.zeroBits);
  if (a.isAffine() && b.isAffine() && a.stride == b.stride)
    return Shape::affine(a.stride, zeroBits);
  if (a.isIndexed() && b.isIndexed() && a.scale == b.scale && a.signedIndex == b.signedIndex) {
    Shape result = a;
    result.zeroBits = zeroBits;
    result.affineIndex = a.affineIndex && b.affineIndex && a.stride == b.stride;
    if (!result.affineIndex) result.stride = 0;
    return result;
  }
  return Shape::varying(std::min(a.zeroBitsInAllLanes(), b.zeroBitsInAllLanes()));
}

std::string describe(const Shape& shape) {
  switch (shape.kind) {
    case Shape::Kind::Undefined:
      return "undefined";
    case Shape::Kind::Affine:
      return shape.stride == 0 ? "uniform" : fmt::format("affine({})", shape.stride);
    case Shape::Kind::Indexed:
      return fmt::format(
          "indexed({} * {})", shape.scale,
          describe(shape.affineIndex ? Shape::affine(shape.stride, 0) : Shape::varying()));
    default:
      return "varying";
  }
}

}  // namespace ocelot::analysis
