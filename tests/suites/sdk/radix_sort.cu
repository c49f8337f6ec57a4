// Sorts keys, and values with them, by Thrust's radix sort. Equal keys keep their order.
#ifdef __CUDACC__
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#endif

#include <utility>

#include "tests/suites/harness/workload.h"

namespace ocelot::workloads {

constexpr int kDigitBits = 8;
constexpr int kDigits = 1 << kDigitBits;
constexpr int kChunks = 64;

struct Pairs {
  unsigned* keys;
  int* values;
};

/// A stable counting sort by one digit. Each chunk of the input counts and moves its own pairs.
static void sortByDigit(Pairs to, Pairs from, int shift, int n) {
  const int chunk = blocksFor(n, kChunks);
  int places[kChunks][kDigits] = {};
#pragma omp parallel for
  for (int c = 0; c < kChunks; ++c) {
    for (int i = c * chunk; i < min(n, (c + 1) * chunk); ++i) {
      ++places[c][(from.keys[i] >> shift) % kDigits];
    }
  }
  for (int digit = 0, next = 0; digit < kDigits; ++digit) {
    for (auto& ofChunk : places) next += std::exchange(ofChunk[digit], next);
  }
#pragma omp parallel for
  for (int c = 0; c < kChunks; ++c) {
    for (int i = c * chunk; i < min(n, (c + 1) * chunk); ++i) {
      const int place = places[c][(from.keys[i] >> shift) % kDigits]++;
      to.keys[place] = from.keys[i];
      to.values[place] = from.values[i];
    }
  }
}

static void reference(Pairs out, Pairs spare, Pairs in, int n) {
  sortByDigit(spare, in, 0, n);
  sortByDigit(out, spare, kDigitBits, n);
  sortByDigit(spare, out, 2 * kDigitBits, n);
  sortByDigit(out, spare, 3 * kDigitBits, n);
}

void workload(Harness& harness, double size) {
  // More than one block's tile, which Thrust would sort by a simpler kernel.
  const int n = multipleOf(1, 10000 * size);
  const auto keys = harness.random<unsigned>(n, 0, 0x1p32);
  const auto values = harness.input<int>(n);
  for (int i = 0; i < n; ++i) {
    if (i % 8 == 7) keys.host[i] = keys.host[i / 2];
    values.host[i] = i;
  }
  const auto sortedKeys = harness.output<unsigned>(n), spareKeys = harness.scratch<unsigned>(n);
  const auto sortedValues = harness.output<int>(n), spareValues = harness.scratch<int>(n);
  harness.run(
      {.operations = 4 * 6.0 * n, .bytes = 4 * 16.0 * n},
      [&] {
        device::copy(sortedKeys.device, keys.device, keys.bytes());
        device::copy(sortedValues.device, values.device, values.bytes());
#ifdef __CUDACC__
        thrust::stable_sort_by_key(thrust::device, sortedKeys.device, sortedKeys.device + n,
                                   sortedValues.device);
#endif
      },
      [&] {
        reference({sortedKeys.host, sortedValues.host}, {spareKeys.host, spareValues.host},
                  {keys.host, values.host}, n);
      });
}

}  // namespace ocelot::workloads
