#pragma once

#include <optional>

#include "ocelot/devices/cpu/codegen/rounding.h"

namespace ocelot::cpu {

/// Code for f16 or bf16 values, which are kept as their bits: scalars or vectors of `i16`. They are
/// computed in f32, where a second rounding does no harm to a sum or a product.
class HalfFormat {
 public:
  /// For those two types and their pairs.
  static std::optional<HalfFormat> of(Builder& b, ir::Type type);

  bool isBrain() const { return isBrain_; }
  /// Whether `widen` and `narrow` can be used. For f16 they need the processor's conversions.
  bool converts() const { return isBrain_ || b_.features.halfConversion; }
  uint16_t one() const;

  /// Exact.
  Value* widen(Value* bits) const;
  /// Rounds an f32 and applies the modifiers, of which `flush` needs rounding to nearest.
  Value* narrow(Value* value, FloatModifiers modifiers) const;

  Value* flushed(Value* bits, bool flush) const;
  Value* isNan(Value* bits) const;
  /// The canonical NaN where `condition` holds.
  Value* nanIf(Value* condition, Value* bits) const;
  /// `predicate` is one of `fcmp`.
  Value* compare(llvm::CmpInst::Predicate predicate, Value* x, Value* y) const;

 private:
  HalfFormat(Builder& b, bool isBrain) : b_(b), isBrain_(isBrain) {}

  unsigned fractionBits() const { return isBrain_ ? 7 : 10; }
  uint16_t infinity() const;
  Value* nearest(Value* value) const;

  Builder& b_;
  bool isBrain_;
};

}  // namespace ocelot::cpu
