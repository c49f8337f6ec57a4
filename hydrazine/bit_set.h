#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace hydrazine {

/// A set of the numbers below a size. It is not Boost's because installed headers include it.
/// The operands of an operator have the same size.
class BitSet {
 public:
  BitSet() = default;
  explicit BitSet(size_t size) : size_(size), words_((size + kWordBits - 1) / kWordBits) {}

  size_t size() const { return size_; }
  bool test(size_t member) const { return (words_[member / kWordBits] & bitOf(member)) != 0; }
  bool operator[](size_t member) const { return test(member); }
  bool any() const {
    return std::ranges::any_of(words_, [](uint64_t word) { return word != 0; });
  }
  bool none() const { return !any(); }
  size_t count() const {
    size_t members = 0;
    for (const uint64_t word : words_) members += std::popcount(word);
    return members;
  }
  bool operator==(const BitSet&) const = default;

  void set(size_t member) { words_[member / kWordBits] |= bitOf(member); }
  void reset(size_t member) { words_[member / kWordBits] &= ~bitOf(member); }
  void reset() { std::ranges::fill(words_, 0); }

  BitSet& operator|=(const BitSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }
  BitSet& operator&=(const BitSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
    return *this;
  }
  BitSet& operator-=(const BitSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
    return *this;
  }
  friend BitSet operator|(BitSet left, const BitSet& right) { return left |= right; }
  friend BitSet operator&(BitSet left, const BitSet& right) { return left &= right; }
  friend BitSet operator-(BitSet left, const BitSet& right) { return left -= right; }

  /// The lowest member that is not below `least`, or `size()` if there is none.
  size_t next(size_t least) const {
    uint64_t wanted = ~(bitOf(least) - 1);
    for (size_t i = least / kWordBits; i < words_.size(); ++i, wanted = ~uint64_t{0}) {
      if (const uint64_t found = words_[i] & wanted) return i * kWordBits + std::countr_zero(found);
    }
    return size_;
  }

 private:
  static constexpr size_t kWordBits = 64;
  static uint64_t bitOf(size_t member) { return uint64_t{1} << member % kWordBits; }

  size_t size_ = 0;
  std::vector<uint64_t> words_;
};

/// Calls `visit` with each member, lowest first.
template <typename Visit>
void forEachMember(const BitSet& set, Visit&& visit) {
  for (size_t i = set.next(0); i != set.size(); i = set.next(i + 1)) {
    visit(static_cast<uint32_t>(i));
  }
}

}  // namespace hydrazine
