// Thrust and CUB, which must draw no finding of their own.

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

#include <cub/device/device_histogram.cuh>

#include "tests/checkers/cases/case.h"

namespace algorithms {
struct Scramble {
  __device__ int operator()(int i) const { return i * 7919 % 251; }
};
struct IsOdd {
  __device__ bool operator()(int value) const { return value % 2 == 1; }
};
using Pair = thrust::tuple<float, unsigned>;
using Least = cuda::minimum<Pair>;
struct ByTable {
  const int* table;
  __device__ bool operator()(int a, int b) const {
    return table[a] < table[b];  // BUG
  }
};

void countValues(const int* values, int count) {
  const Buffer bins(16, Start::Undefined);
  size_t bytes = 0;
  const auto histogram = [&](void* scratch) {
    cub::DeviceHistogram::HistogramEven(scratch, bytes, values, static_cast<int*>(bins), 17, 0, 256,
                                        count);
  };
  histogram(nullptr);
  histogram(Buffer<char>(bytes, Start::Undefined));
}

CASE(algorithms, "memory/out-of-bounds", "") {
  constexpr int kCount = 20011;
  thrust::device_vector<int> keys(kCount), sums(kCount);
  thrust::tabulate(keys.begin(), keys.end(), Scramble());
  countValues(keys.data().get(), kCount);
  thrust::inclusive_scan(keys.begin(), keys.end(), sums.begin());
  thrust::copy_if(keys.begin(), keys.end(), sums.begin(), IsOdd());
  // A key and a sum do not fit in one word beside a tile's status.
  thrust::device_vector<Pair> pairs(kCount);
  thrust::inclusive_scan_by_key(keys.begin(), keys.end(), pairs.begin(), pairs.begin(),
                                cuda::std::equal_to<int>(), Least());
  const Buffer table(bug ? 250 : 251);
  thrust::sort(keys.begin(), keys.begin() + 5003, ByTable{table});
  thrust::sort(keys.begin(), keys.end());
  if (thrust::reduce(keys.begin(), keys.end()) == 0) std::abort();
}
}  // namespace algorithms
