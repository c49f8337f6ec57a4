#include "hydrazine/simd.h"

namespace hydrazine {
namespace {

bool hostHasAvx2() {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

}  // namespace

std::atomic<bool> simd::usesAvx2 = hostHasAvx2();

void allowAvx2(bool allowed) { simd::usesAvx2 = allowed && hostHasAvx2(); }

}  // namespace hydrazine
