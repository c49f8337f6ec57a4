#include "ocelot/semantics/numerics.h"

#include <limits>

namespace ocelot::semantics {
namespace {

// Binary128 holds any product of two doubles exactly, with no overflow or underflow.
using Quad = __float128;

/// Rounds, given the nearest double and the sign of what it lacks. A NaN `error` means exact.
template <typename Error>
double adjust(double nearest, Error error, Rounding rounding) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const bool inward = rounding == Rounding::Zero;
  if (error > 0 && (rounding == Rounding::Up || (inward && nearest < 0))) {
    return std::nextafter(nearest, kInfinity);
  }
  if (error < 0 && (rounding == Rounding::Down || (inward && nearest > 0))) {
    return std::nextafter(nearest, -kInfinity);
  }
  return nearest;
}

double roundQuad(Quad value, Rounding rounding) {
  const auto nearest = static_cast<double>(value);
  return adjust(nearest, value - nearest, rounding);
}

}  // namespace

double roundedSum(double a, double b, Rounding rounding) {
  // Far from overflow and from the sign of a zero, the slow binary128 is not needed.
  const double nearest = a + b;
  if (nearest != 0 && std::fabs(a) + std::fabs(b) < 0x1p1022) {
    return adjust(nearest, errorOfSum(a, b, nearest), rounding);
  }
  return roundedFma(a, 1, b, rounding);
}

double roundedProduct(double a, double b, Rounding rounding) {
  return roundQuad(Quad{a} * b, rounding);
}

double roundedFma(double a, double b, double c, Rounding rounding) {
  // Negating twice changes nothing but the sign of an exact zero.
  const double nearest = rounding == Rounding::Down ? -std::fma(-a, b, -c) : std::fma(a, b, c);
  const Quad product = Quad{a} * b;
  const Quad sum = product + c;
  return adjust(nearest, (sum - nearest) + errorOfSum<Quad>(product, c, sum), rounding);
}

double roundedQuotient(double a, double b, Rounding rounding) {
  // With more than twice the digits, an inexact quotient never falls on a double or a tie.
  return roundQuad(Quad{a} / b, rounding);
}

double roundedRoot(double a, Rounding rounding) {
  const double nearest = std::sqrt(a);
  return adjust(nearest, a - Quad{nearest} * nearest, rounding);
}

double roundedInteger(int64_t value, Rounding rounding) {
  return roundQuad(static_cast<Quad>(value), rounding);
}

double roundedInteger(uint64_t value, Rounding rounding) {
  return roundQuad(static_cast<Quad>(value), rounding);
}

}  // namespace ocelot::semantics
