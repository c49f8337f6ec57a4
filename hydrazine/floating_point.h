#pragma once

#include <xmmintrin.h>

namespace hydrazine {

/// Gives a thread IEEE arithmetic for a while, whatever the program has set, for instance by
/// `-ffast-math`.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() { _mm_setcsr(_MM_MASK_MASK); }
  ~DefaultFloatingPoint() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
};

}  // namespace hydrazine
