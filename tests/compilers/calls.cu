// Recursion, calls through pointers, a structure by value, a local array, and doubles.
#include "prelude.h"

#define CALLED __device__ __attribute__((noinline))

struct Digits {
  unsigned char count;
  unsigned short values[10];
};

__constant__ unsigned kWeights[4] = {3, 5, 7, 11};

CALLED unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

CALLED Digits digitsOf(unsigned x) {
  Digits digits = {};
  for (; x > 0; x /= 10) digits.values[digits.count++] = x % 10;
  return digits;
}

CALLED unsigned weigh(Digits digits) {
  unsigned sum = 0;
  for (int i = 0; i < digits.count; ++i) sum += kWeights[i % 4] * digits.values[i];
  return sum;
}

CALLED unsigned smallFibonacci(unsigned x) { return fibonacci(x % 11); }
CALLED unsigned weightOfDigits(unsigned x) { return weigh(digitsOf(x)); }
CALLED unsigned squareRoot(unsigned x) { return static_cast<unsigned>(sqrt(1.0 * x)); }

__device__ unsigned (*functions[])(unsigned) = {smallFibonacci, weightOfDigits, squareRoot};

KERNEL {
  const unsigned x = in[threadIdx.x];
  out[threadIdx.x] = functions[x % 3](x);
}
