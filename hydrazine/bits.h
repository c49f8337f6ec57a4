#pragma once

#include <bit>
#include <cstdint>

namespace hydrazine {

/// Rounds `value` up to a multiple of `unit`.
template <typename T>
constexpr T roundUp(T value, uint64_t unit) {
  return static_cast<T>((value + unit - 1) / unit * unit);
}

/// A word with its `count` lowest bits set.
constexpr uint64_t lowBits(unsigned count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

/// The value of the `bits` lowest bits as a signed number.
constexpr int64_t signExtend(uint64_t value, unsigned bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

/// The positions of a word's set bits, lowest first: `for (unsigned lane : SetBits{mask})`.
struct SetBits {
  uint32_t word;

  unsigned operator*() const { return std::countr_zero(word); }
  void operator++() { word &= word - 1; }
  bool operator==(const SetBits&) const = default;
  SetBits begin() const { return *this; }
  static SetBits end() { return {0}; }
};

}  // namespace hydrazine
