#include "ocelot/runtime/capture/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "hydrazine/bits.h"
#include "ocelot/semantics/numerics.h"

namespace ocelot::runtime::capture {
namespace {

using hydrazine::lowBits;
using ir::Type;

constexpr TypeSet kIntegers =
    setOf(Type::B8) | setOf(Type::B16) | setOf(Type::B32) | setOf(Type::B64);

struct FloatKind {
  Type type;
  unsigned bits;
  uint64_t leastNormal;
  double (*valueOf)(uint64_t bits);
};

template <typename T>
constexpr FloatKind floatKind(Type type) {
  return {type, 8 * sizeof(T), semantics::Format<T>::kMinNormal,
          [](uint64_t bits) { return semantics::toDouble(semantics::fromBits<T>(bits)); }};
}

constexpr FloatKind kFloatKinds[] = {floatKind<semantics::Half>(Type::F16),
                                     floatKind<semantics::BFloat16>(Type::BF16),
                                     floatKind<float>(Type::F32), floatKind<double>(Type::F64)};

bool areClose(double a, double b, const Tolerance& tolerance) {
  if (!std::isfinite(a) || !std::isfinite(b)) return std::isnan(a) && std::isnan(b);
  return std::abs(a - b) <=
         std::max(tolerance.absolute, tolerance.relative * std::max(std::abs(a), std::abs(b)));
}

/// The size of the types in a set, if they all have one; otherwise 4.
unsigned elementBytesOf(TypeSet types) {
  unsigned sizes = 0;
  for (; types != 0; types &= types - 1) sizes |= ir::bytesOf(Type(std::countr_zero(types)));
  return std::has_single_bit(sizes) ? sizes : 4;
}

std::string valueText(uint64_t bits, unsigned bytes, TypeSet types) {
  std::vector<std::string> readings;
  for (const FloatKind& kind : kFloatKinds) {
    if ((types & setOf(kind.type)) == 0 || kind.bits != 8 * bytes) continue;
    const double value = kind.valueOf(bits);
    readings.push_back(bytes == 8 ? fmt::format("f64 {}", value)
                                  : fmt::format("{} {}", ir::nameOf(kind.type), float(value)));
  }
  if (readings.empty() || (types & kIntegers) != 0) {
    readings.push_back(std::to_string(hydrazine::signExtend(bits, 8 * bytes)));
  }
  std::string text = fmt::format("{:#0{}x} (", bits, 2 + 2 * bytes);
  for (const std::string& reading : readings)
    text += reading + (&reading == &readings.back() ? ")" : ", or ");
  return text;
}

uint64_t wordIn(std::string_view bytes, size_t offset) {
  uint64_t word = 0;
  std::memcpy(&word, &bytes[offset], std::min(sizeof word, bytes.size() - offset));
  return word;
}

}  // namespace

void Comparison::add(const Buffer& buffer, uint64_t offset, std::string_view first,
                     std::string_view second) {
  if (first == second) return;
  const TypeSet types = rules_.typesIn(buffer);
  const unsigned step = elementBytesOf(types);
  for (size_t at = 0; at < first.size(); at += sizeof(uint64_t)) {
    const uint64_t a = wordIn(first, at);
    const uint64_t b = wordIn(second, at);
    if (a == b || (a != 0 && rules_.isFreePointer && rules_.isFreePointer(b))) continue;
    const uint64_t differing = (a ^ b) & ~toleratedBits(types, a, b);
    for (unsigned byte = 0; byte < sizeof a; byte += step) {
      const auto element = [&](uint64_t word) { return word >> 8 * byte & lowBits(8 * step); };
      if (element(differing) != 0) {
        note({&buffer, offset + at + byte, step, types, element(a), element(b)});
      }
    }
  }
}

uint64_t Comparison::toleratedBits(TypeSet types, uint64_t first, uint64_t second) {
  uint64_t bits = 0;
  for (const FloatKind& kind : kFloatKinds) {
    if (!rules_.tolerance.any() || (types & setOf(kind.type)) == 0) continue;
    // Where there may be integers, small ones would pass for subnormal numbers or NaNs.
    const auto mayBeInteger = [&](uint64_t value) {
      return (types & kIntegers) != 0 && value != 0 &&
             (value < kind.leastNormal || std::isnan(kind.valueOf(value)));
    };
    for (unsigned shift = 0; shift < 64; shift += kind.bits) {
      const uint64_t a = first >> shift & lowBits(kind.bits);
      const uint64_t b = second >> shift & lowBits(kind.bits);
      if (a != b && !mayBeInteger(a) && !mayBeInteger(b) &&
          areClose(kind.valueOf(a), kind.valueOf(b), rules_.tolerance)) {
        tolerated_ += ((a ^ b) << shift & ~bits) != 0 ? 1 : 0;
        bits |= lowBits(kind.bits) << shift;
      }
    }
  }
  return bits;
}

void Comparison::note(const Difference& difference) {
  if (isEqual()) earliest_ = difference;
  if (difference.buffer == earliest_.buffer) ++inEarliestBuffer_;
  if (difference.buffer != latest_) ++buffersThatDiffer_;
  latest_ = difference.buffer;
}

std::string Comparison::describe(std::string_view firstDevice,
                                 std::string_view secondDevice) const {
  const auto& [buffer, offset, bytes, types, first, second] = earliest_;
  const uint64_t others = buffersThatDiffer_ - 1;
  return fmt::format(
      "memory differs at offset {} of {}\n  {}: {}\n  {}: {}\n  {} of its {} elements of {} bytes "
      "differ{}",
      offset, record_.describe(*buffer), firstDevice, valueText(first, bytes, types), secondDevice,
      valueText(second, bytes, types), inEarliestBuffer_, (buffer->bytes + bytes - 1) / bytes,
      bytes,
      others == 0 ? "" : fmt::format(", and {} more allocation{}", others, others == 1 ? "" : "s"));
}

}  // namespace ocelot::runtime::capture
