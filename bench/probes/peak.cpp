// Prints what this machine can do with all of OpenMP's threads: single- and double-precision
// operations a second, and bytes of memory a second.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

namespace {

#if defined(__AVX512F__)
constexpr int kVectorBytes = 64;
#elif defined(__AVX__)
constexpr int kVectorBytes = 32;
#else
constexpr int kVectorBytes = 16;
#endif

constexpr int kRounds = 20;

/// What is read from here is unknown to the compiler, and what is written must be computed.
thread_local volatile double opaque;

/// The best rate of `run`, which returns the amount of work that it did.
template <typename Run>
double bestRate(Run run) {
  double best = 0;
  for (int round = 0; round < kRounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    const double work = run();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, work / time.count());
  }
  return best;
}

/// Multiply-adds in registers, in enough independent chains to hide their latency.
template <typename T>
double multiplyAndAdd() {
  using Vector [[gnu::vector_size(kVectorBytes)]] = T;
  constexpr int kChains = 12, kSteps = 4'000'000, kLanes = kVectorBytes / sizeof(T);
  double operations = 0;
#pragma omp parallel reduction(+ : operations)
  {
    opaque = 0.5;
    const Vector factor = Vector{} + static_cast<T>(opaque);
    Vector chains[kChains];
    // Each starts from another value, or the compiler would compute one for all.
    for (int chain = 0; chain < kChains; ++chain) chains[chain] = factor + static_cast<T>(chain);
    for (int step = 0; step < kSteps; ++step) {
#pragma GCC unroll 12
      for (Vector& chain : chains) chain = chain * factor + factor;
    }
    Vector total = {};
    for (const Vector& chain : chains) total += chain;
    for (int lane = 0; lane < kLanes; ++lane) opaque = total[lane];
    operations += 2.0 * kChains * kSteps * kLanes;
  }
  return operations;
}

/// The better of STREAM's scale and triad, on arrays as large as the streaming kernels'. Bytes
/// count as the program sees them, as they do for the kernels.
double bandwidth() {
  constexpr int kCount = 16 << 20;
  std::vector<float> a(kCount, 1), b(kCount, 2), c(kCount, 3);
  const double scale = bestRate([&] {
#pragma omp parallel for
    for (int i = 0; i < kCount; ++i) a[i] = 3 * b[i];
    return 2.0 * sizeof(float) * kCount;
  });
  const double triad = bestRate([&] {
#pragma omp parallel for
    for (int i = 0; i < kCount; ++i) a[i] = b[i] + 3 * c[i];
    return 3.0 * sizeof(float) * kCount;
  });
  return std::max(scale, triad);
}

}  // namespace

int main() {
  std::printf("%.0f %.0f %.0f\n", bestRate(multiplyAndAdd<float>), bestRate(multiplyAndAdd<double>),
              bandwidth());
}
