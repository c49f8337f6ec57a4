#pragma once

#include <cstdint>

namespace ocelot::executive {

/// Accesses take a warp eight lanes at a time, since in blocks with short rows only such parts of
/// it are uniform or contiguous.
constexpr unsigned kOctetLanes = 8;

/// A `T` for each of eight lanes, in the host's vector registers.
template <typename T>
struct Octet {
  using Vector [[gnu::vector_size(kOctetLanes * sizeof(T))]] = T;
  using InMemory [[gnu::vector_size(kOctetLanes * sizeof(T)), gnu::aligned(1), gnu::may_alias]] = T;
  using OneInMemory [[gnu::may_alias]] = T;

  static Vector load(const void* memory) { return *static_cast<const InMemory*>(memory); }
  static T loadOne(const void* memory) { return *static_cast<const OneInMemory*>(memory); }

  /// Stores the values of any octet, each converted to `T`.
  template <typename Other>
  static void store(void* memory, Other values) {
    *static_cast<InMemory*>(memory) = __builtin_convertvector(values, Vector);
  }
};

inline bool isZero(Octet<uint32_t>::Vector words) {
  using Longs = uint64_t __attribute__((vector_size(sizeof words)));
  const auto longs = reinterpret_cast<Longs>(words);
  const auto folded =
      __builtin_shufflevector(longs, longs, 0, 1) | __builtin_shufflevector(longs, longs, 2, 3);
  return (folded[0] | folded[1]) == 0;
}

}  // namespace ocelot::executive
