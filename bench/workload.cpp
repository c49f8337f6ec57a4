#include "bench/workload.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

#include "bench/shapes.h"

namespace ocelot::bench {
namespace {

constexpr int kMebi = 1 << 20;
constexpr Shape kBlock = {BLOCK};
constexpr Shape kTile = {TILE, TILE};
/// The grid of the kernels that stride over their data.
constexpr int kStridingBlocks = 120;

/// `count` rounded up to a multiple of `unit`.
int multipleOf(int unit, double count) { return static_cast<int>(std::ceil(count / unit)) * unit; }

Shape blocksFor(int threads) { return {static_cast<unsigned>((threads + BLOCK - 1) / BLOCK)}; }

Shape tilesFor(int side, int tile = TILE) {
  const auto tiles = static_cast<unsigned>(side / tile);
  return {tiles, tiles};
}

/// Values in [low, high). Every process draws the same ones.
template <typename T>
std::vector<T> random(int count, double low, double high) {
  static std::minstd_rand engine;
  const double scale = (high - low) / std::minstd_rand::modulus;
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(low + scale * static_cast<double>(engine()));
  return values;
}

template <typename T>
Bytes bytesOf(const std::vector<T>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

Workload saxpy(double size) {
  const int n = multipleOf(1, 8 * kMebi * size);
  const float a = 1.5F;
  const auto x = random<float>(n, -1, 1), y = random<float>(n, -1, 1);
  std::vector<float> out(n);
  for (int i = 0; i < n; ++i) out[i] = a * x[i] + y[i];
  return {blocksFor(n), kBlock, {bytesOf(x), bytesOf(y), a, n}, out};
}

Workload gridStride(double size) {
  const int n = multipleOf(1, 8 * kMebi * size);
  const float slope = 0.125F;
  const auto x = random<float>(n, -1, 1);
  std::vector<float> out(n);
  for (int i = 0; i < n; ++i) out[i] = std::max(x[i], slope * x[i]);
  return {{kStridingBlocks}, kBlock, {bytesOf(x), slope, n}, out};
}

Workload sgemm(double size) {
  const int n = multipleOf(TILE, 480 * std::cbrt(size));
  const auto a = random<float>(n * n, -1, 1), b = random<float>(n * n, -1, 1);
  std::vector<float> c(a.size());
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < n; ++k) {
      for (int j = 0; j < n; ++j) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
  }
  return {tilesFor(n), kTile, {bytesOf(a), bytesOf(b), n}, c};
}

Workload stencil(double size) {
  const int n = multipleOf(TILE, 2400 * std::sqrt(size));
  const auto in = random<float>(n * n, 0, 1);
  std::vector<float> out = in;
  for (int y = 1; y < n - 1; ++y) {
    for (int i = y * n + 1; i < y * n + n - 1; ++i) {
      out[i] = (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) / 5;
    }
  }
  return {tilesFor(n), kTile, {bytesOf(in), n}, out};
}

Workload reduction(double size) {
  const int n = multipleOf(1, 4 * kMebi * size);
  const auto in = random<float>(n, 0, 1);
  std::vector<float> sums(blocksFor(n).x);
  for (int i = 0; i < n; ++i) sums[i / BLOCK] += in[i];
  return {blocksFor(n), kBlock, {bytesOf(in), n}, sums};
}

Workload scan(double size) {
  const int n = multipleOf(1, 2 * kMebi * size);
  const auto in = random<int>(n, 0, 1000);
  std::vector<int> out(n);
  for (int i = 0; i < n; ++i) out[i] = in[i] + (i % BLOCK == 0 ? 0 : out[i - 1]);
  return {blocksFor(n), kBlock, {bytesOf(in), n}, out};
}

Workload blackScholes(double size) {
  const int n = multipleOf(1, kMebi * size);
  const float rate = 0.03F, volatility = 0.25F;
  const auto spot = random<float>(n, 10, 100), strike = random<float>(n, 10, 100);
  const auto years = random<float>(n, 0.1, 5);
  const auto below = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  std::vector<float> prices(2 * spot.size());
  for (int i = 0; i < n; ++i) {
    const double spread = volatility * std::sqrt(years[i]);
    const double discounted = strike[i] * std::exp(-rate * years[i]);
    const double d1 = std::log(spot[i] / discounted) / spread + spread / 2, d2 = d1 - spread;
    prices[i] = static_cast<float>(spot[i] * below(d1) - discounted * below(d2));
    prices[n + i] = static_cast<float>(discounted * below(-d2) - spot[i] * below(-d1));
  }
  return {blocksFor(n),
          kBlock,
          {bytesOf(spot), bytesOf(strike), bytesOf(years), rate, volatility, n},
          prices};
}

Workload nbody(double size) {
  const int n = multipleOf(BLOCK, 6144 * std::sqrt(size));
  const float softening = 0.01F;
  const auto bodies = random<float>(4 * n, 0, 1);
  std::vector<float> acceleration;
  for (int i = 0; i < n; ++i) {
    std::array<double, 3> sum = {};
    for (int j = 0; j < n; ++j) {
      const auto apart = [&](int axis) { return bodies[4 * j + axis] - bodies[4 * i + axis]; };
      const float dx = apart(0), dy = apart(1), dz = apart(2);
      const float square = dx * dx + dy * dy + dz * dz + softening;
      const float pull = bodies[4 * j + 3] / (square * std::sqrt(square));
      sum = {sum[0] + dx * pull, sum[1] + dy * pull, sum[2] + dz * pull};
    }
    acceleration.insert(acceleration.end(), sum.begin(), sum.end());
  }
  return {blocksFor(n), kBlock, {bytesOf(bodies), softening, n}, acceleration, 1e-4F};
}

int escapeTime(float cx, float cy, int limit) {
  int count = 0;
  for (float x = 0, y = 0; count < limit && std::fma(x, x, y * y) < 4; ++count) {
    const float next = std::fma(x, x, std::fma(-y, y, cx));
    y = std::fma(2 * x, y, cy);
    x = next;
  }
  return count;
}

Workload mandelbrot(double size) {
  const int n = multipleOf(TILE, 640 * std::sqrt(size));
  const int limit = 256;
  const float step = 2.5F / static_cast<float>(n);
  const auto at = [=](int index, float low) {
    return std::fma(static_cast<float>(index), step, low);
  };
  std::vector<int> counts;
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      counts.push_back(escapeTime(at(column, -2), at(row, -1.25F), limit));
    }
  }
  return {tilesFor(n), kTile, {step, limit, n}, counts};
}

Workload spmv(double size) {
  const int rows = multipleOf(1, 0.25 * kMebi * size);
  std::vector<int> rowStart = {0};
  for (int length : random<int>(rows, 4, 29)) rowStart.push_back(rowStart.back() + length);
  const auto columns = random<int>(rowStart.back(), 0, rows);
  const auto values = random<float>(rowStart.back(), -1, 1), x = random<float>(rows, -1, 1);
  std::vector<float> y(rows);
  for (int row = 0; row < rows; ++row) {
    for (int k = rowStart[row]; k < rowStart[row + 1]; ++k) y[row] += values[k] * x[columns[k]];
  }
  return {blocksFor(rows),
          kBlock,
          {bytesOf(rowStart), bytesOf(columns), bytesOf(values), bytesOf(x), rows},
          y};
}

Workload histogram(double size) {
  const int n = multipleOf(1, 16 * kMebi * size);
  const auto bytes = random<uint8_t>(n, 0, BINS);
  std::vector<int> counts(size_t{kStridingBlocks} * BINS);
  for (int i = 0; i < n; ++i) ++counts[i / BLOCK % kStridingBlocks * BINS + bytes[i]];
  return {{kStridingBlocks}, kBlock, {bytesOf(bytes), n}, counts};
}

Workload transpose(double size) {
  const int n = multipleOf(TRANSPOSE_TILE, 2400 * std::sqrt(size));
  const auto in = random<float>(n * n, 0, 1);
  std::vector<float> out(in.size());
  for (int i = 0; i < n * n; ++i) out[i] = in[i % n * n + i / n];
  return {tilesFor(n, TRANSPOSE_TILE), {TRANSPOSE_TILE, TRANSPOSE_ROWS}, {bytesOf(in), n}, out, 0};
}

constexpr Benchmark kBenchmarks[] = {
    {"saxpy", saxpy},         {"grid_stride", gridStride},
    {"sgemm_naive", sgemm},   {"sgemm_tiled", sgemm},
    {"stencil", stencil},     {"reduction", reduction},
    {"scan", scan},           {"black_scholes", blackScholes},
    {"nbody", nbody},         {"mandelbrot", mandelbrot},
    {"spmv", spmv},           {"histogram", histogram},
    {"transpose", transpose},
};

}  // namespace

std::span<const Benchmark> benchmarks() { return kBenchmarks; }

}  // namespace ocelot::bench
