// Sorts random keys with Thrust's radix sort and checks the order against std::sort.
//
//   radix_sort [KEYS]
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/sort.h>

#include <algorithm>
#include <random>
#include <vector>

#include "support.h"

int main(int argc, char** argv) {
  const int count = sizeArgument(argc, argv, 1 << 21, 1 << 28);
  std::vector<unsigned> keys(count);
  std::generate(keys.begin(), keys.end(), std::mt19937());

  thrust::device_vector<unsigned> onDevice;
  const auto sort = [&] {
    onDevice.assign(keys.begin(), keys.end());
    return millisecondsOf([&] { thrust::sort(onDevice.begin(), onDevice.end()); });
  };
  const float first = sort();
  const float again = sort();

  std::vector<unsigned> sorted(count);
  thrust::copy(onDevice.begin(), onDevice.end(), sorted.begin());
  std::sort(keys.begin(), keys.end());
  const bool correct = sorted == keys;

  std::printf("Thrust radix sort of %d keys: %s\n", count, correct ? "correct" : "WRONG");
  std::printf("  %.1f ms, %.1f million keys/s (the first run, with compilation: %.0f ms)\n", again,
              count / again / 1e3, first);
  return correct ? 0 : 1;
}
