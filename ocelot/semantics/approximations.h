#pragma once

#include <cstdint>
#include <limits>

namespace ocelot::semantics {

/// The `.approx` and `.full` functions of f32, without branches, so that the emulator's scalars
/// and the JIT's vectors give the same bits. `Math` has the types `F` (f32), `I` (32 bits) and
/// `Mask`, and these operations, each exact or rounded to nearest as in IEEE 754:
///
///     F constant(float)    add(F, F)  sub(F, F)  mul(F, F)  div(F, F)  fma(F, F, F)
///       sqrt(F)  abs(F)  roundEven(F)  toFloat(I), signed  fromBits(I)  select(Mask, F, F)
///     I integer(uint32_t)  toBits(F)  add(I, I)  sub(I, I)  bitAnd(I, I)  bitXor(I, I)
///       shiftLeft(I, unsigned)  shiftRight(I, unsigned), arithmetic
///     Mask less(F, F), false for a NaN   isNan(F)
template <typename Math>
class Approximations {
 public:
  using F = typename Math::F;
  using I = typename Math::I;

  /// `flush` is `.ftz`.
  Approximations(Math& math, bool flush) : m_(math), flush_(flush) {}

  F rcp(F x) const { return canonical(flushed(m_.div(number(1), flushed(x)))); }
  F sqrt(F x) const { return canonical(m_.sqrt(flushed(x))); }
  F rsqrt(F x) const { return canonical(m_.div(number(1), m_.sqrt(flushed(x)))); }
  F divFull(F a, F b) const { return canonical(flushed(m_.div(flushed(a), flushed(b)))); }

  /// The reciprocal of a divisor above 2^126 counts as zero.
  F div(F a, F b) const {
    const auto huge = m_.less(number(0x1p126F), m_.abs(b));
    return divFull(a, m_.select(huge, m_.mul(b, number(kInfinity)), b));
  }

  F ex2(F x) const {
    if (flush_) {
      return nanIfNan(x, normalPower(x));
    }
    const auto tiny = m_.less(x, number(-126));
    const F power = normalPower(m_.select(tiny, m_.add(x, number(32)), x));
    return nanIfNan(x, m_.mul(power, m_.select(tiny, number(0x1p-32F), number(1))));
  }

  F lg2(F x) const {
    const auto tiny = m_.less(x, number(kMinNormal));
    const F logarithm =
        flush_ ? normalLogarithm(x)
               : m_.sub(normalLogarithm(m_.select(tiny, m_.mul(x, number(0x1p24F)), x)),
                        m_.select(tiny, number(24), number(0)));
    const F least = number(flush_ ? kMinNormal : std::numeric_limits<float>::denorm_min());
    const F notPositive = m_.select(m_.less(m_.abs(x), least), number(-kInfinity), nan());
    const F finite = m_.select(m_.less(x, least), notPositive, logarithm);
    return m_.select(m_.less(x, number(kInfinity)), finite, canonical(x));
  }

  F sin(F x) const {
    const F turn = turnOf(m_.abs(x));
    const F size = m_.abs(turn);
    const F folded = m_.select(m_.less(number(0.25F), size), m_.sub(number(0.5F), size), size);
    // A GPU gives zero for a subnormal even without .ftz.
    const F sine = m_.select(m_.less(m_.abs(x), number(kMinNormal)), number(0), sineOfTurn(folded));
    const I sign = m_.bitXor(signOf(x), signOf(turn));
    return canonical(m_.fromBits(m_.bitXor(m_.toBits(sine), sign)));
  }

  F cos(F x) const { return canonical(sineOfTurn(m_.sub(number(0.25F), m_.abs(turnOf(x))))); }

  F tanh(F x) const {
    const F size = m_.abs(x);
    const F growth = normalPower(m_.mul(size, number(2.88539008F)));  // e^(2 size)
    const F far = m_.sub(number(1), m_.div(number(2), m_.add(growth, number(1))));
    const F near = m_.mul(size, polynomial(m_.mul(x, x), 2.0F / 15, -1.0F / 3, 1.0F));
    const F result = m_.select(m_.less(size, number(0.125F)), near, far);
    return nanIfNan(x, m_.fromBits(m_.bitXor(m_.toBits(result), signOf(x))));
  }

 private:
  static constexpr float kInfinity = std::numeric_limits<float>::infinity();
  static constexpr float kMinNormal = std::numeric_limits<float>::min();
  static constexpr unsigned kFractionBits = 23;

  F number(float value) const { return m_.constant(value); }
  F nan() const { return m_.fromBits(m_.integer(0x7fffffff)); }
  F nanIfNan(F tested, F value) const { return m_.select(m_.isNan(tested), nan(), value); }
  F canonical(F x) const { return nanIfNan(x, x); }
  I signOf(F x) const { return m_.bitAnd(m_.toBits(x), m_.integer(0x80000000)); }

  F flushed(F x) const {
    if (!flush_) {
      return x;
    }
    return m_.select(m_.less(m_.abs(x), number(kMinNormal)), m_.fromBits(signOf(x)), x);
  }

  /// The highest power comes first.
  template <typename... Lower>
  F polynomial(F x, float highest, Lower... lower) const {
    F sum = number(highest);
    ((sum = m_.fma(sum, x, number(lower))), ...);
    return sum;
  }

  /// 2^x, or zero where that is subnormal.
  F normalPower(F x) const {
    const F clamped = m_.select(m_.less(x, number(128)), x, number(128));
    // Adding this rounds to an integer and leaves it in the low bits.
    const F shifter = number(0x1.8p23F);
    const F shifted = m_.add(clamped, shifter);
    const F fraction = m_.sub(clamped, m_.sub(shifted, shifter));
    const F power = polynomial(fraction, 1.53293309e-4F, 1.33909716e-3F, 9.61849932e-3F,
                               5.55035956e-2F, 0.240226477F, 0.693147182F, 1.0F);
    const I scaled = m_.add(m_.toBits(power), m_.shiftLeft(m_.toBits(shifted), kFractionBits));
    return m_.select(m_.less(x, number(-126)), number(0), m_.fromBits(scaled));
  }

  /// For a positive normal number, which it takes as 2^exponent (1 + f) with 1 + f near 1.
  F normalLogarithm(F x) const {
    const I bits = m_.toBits(x);
    const I exponent = m_.shiftRight(m_.sub(bits, m_.toBits(number(0.707106781F))), kFractionBits);
    const F f = m_.sub(m_.fromBits(m_.sub(bits, m_.shiftLeft(exponent, kFractionBits))), number(1));
    const F slope =
        polynomial(f, 0.12960583F, -0.20868367F, 0.214957029F, -0.238707423F, 0.28797406F,
                   -0.360715121F, 0.480908751F, -0.721347213F, 1.44269502F);
    return m_.fma(slope, f, m_.toFloat(exponent));
  }

  /// An angle as a part of a whole turn, from -1/2 to 1/2.
  F turnOf(F radians) const {
    // 1/2π in two parts, with the whole turns taken off before rounding, keeps large angles right.
    constexpr float kHigh = 0.159154943F;
    constexpr float kLow = 6.42063833e-9F;
    const F minusWhole = m_.roundEven(m_.mul(radians, number(-kHigh)));
    const F turns = m_.fma(radians, number(kLow), m_.fma(radians, number(kHigh), minusWhole));
    return m_.sub(turns, m_.roundEven(turns));
  }

  /// For a turn from -1/4 to 1/4. The coefficients are such that it reaches 1 and never passes it.
  F sineOfTurn(F turn) const {
    const F slope = polynomial(m_.mul(turn, turn), 40.8016586F, -76.7189789F, 81.6082916F,
                               -41.3417625F, 6.28318548F);
    return m_.mul(slope, turn);
  }

  Math& m_;
  bool flush_;
};

}  // namespace ocelot::semantics
