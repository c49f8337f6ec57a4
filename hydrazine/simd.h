#pragma once

#include <atomic>

/// Compiles a function twice, for any x86-64 and for hosts with AVX2, and chooses between the two
/// at run time. The function and all that it calls in the same source are plain C++.
namespace hydrazine {

/// Lets later choices take the AVX2 version if the host can run it, which is the default.
void allowAvx2(bool allowed);

namespace simd {

extern std::atomic<bool> usesAvx2;

template <auto kFunction>
struct Avx2;

template <typename Result, typename... Parameters, Result (*kFunction)(Parameters...)>
struct Avx2<kFunction> {
  [[gnu::target("avx2,fma,bmi,bmi2"), gnu::flatten, gnu::noinline]] static Result call(
      Parameters... arguments) {
    return kFunction(arguments...);
  }
};

}  // namespace simd

inline bool usesAvx2() { return simd::usesAvx2.load(std::memory_order_relaxed); }

/// Only for when `usesAvx2()`.
template <auto kFunction>
constexpr auto kWithAvx2 = &simd::Avx2<kFunction>::call;

/// The version of a function for this host.
template <auto kFunction>
auto forHost() {
  return usesAvx2() ? kWithAvx2<kFunction> : kFunction;
}

}  // namespace hydrazine
