// The score matrix of Needleman and Wunsch's global alignment of two protein sequences. Tiles on
// one anti-diagonal are independent, and so are the cells on an anti-diagonal of a tile.
#include "tests/suites/harness/workload.h"

constexpr int kTile = 64;
constexpr int kLetters = 20;
constexpr int kGapPenalty = 4;

__constant__ int similarity[kLetters * kLetters];

__host__ __device__ int bestScore(int diagonal, int left, int above, int match) {
  return max(diagonal + match, max(left, above) - kGapPenalty);
}

// The matrix has n + 1 rows and columns, of which the first are given. A thread takes one column.
__global__ void alignTiles(int* scores, const unsigned char* across, const unsigned char* down,
                           int firstColumn, int wave, int n) {
  __shared__ int tile[kTile + 1][kTile + 1];
  __shared__ int rowLetters[kTile];
  int t = threadIdx.x, tileColumn = firstColumn + blockIdx.x;
  int left = tileColumn * kTile, top = (wave - tileColumn) * kTile;
  int pitch = n + 1, corner = top * pitch + left;
  if (t == 0) tile[0][0] = scores[corner];
  tile[0][t + 1] = scores[corner + t + 1];
  tile[t + 1][0] = scores[corner + (t + 1) * pitch];
  rowLetters[t] = down[top + t];
  int letter = across[left + t];

  // The first step needs no barrier: only thread 0 takes it, and reads what it has itself loaded.
  for (int step = 0; step < 2 * kTile - 1; ++step) {
    int y = step - t;
    if (y >= 0 && y < kTile) {
      int match = similarity[rowLetters[y] * kLetters + letter];
      tile[y + 1][t + 1] = bestScore(tile[y][t], tile[y + 1][t], tile[y][t + 1], match);
    }
    __syncthreads();
  }
  for (int y = 1; y <= kTile; ++y) scores[corner + y * pitch + t + 1] = tile[y][t + 1];
}

namespace ocelot::workloads {

/// The columns of the tiles on an anti-diagonal.
struct Wave {
  Wave(int wave, int tiles) : first(max(0, wave - tiles + 1)), last(min(wave, tiles - 1)) {}

  int first;
  int last;
};

static void reference(int* scores, const unsigned char* across, const unsigned char* down,
                      const int* table, int n) {
  const int tiles = n / kTile, pitch = n + 1;
  for (int wave = 0; wave < 2 * tiles - 1; ++wave) {
    const Wave columns(wave, tiles);
#pragma omp parallel for
    for (int column = columns.first; column <= columns.last; ++column) {
      const int left = column * kTile, top = (wave - column) * kTile;
      for (int y = top; y < top + kTile; ++y) {
        const int *above = scores + y * pitch, *matches = table + down[y] * kLetters;
        int* row = scores + (y + 1) * pitch;
        int score = row[left];
        for (int x = left; x < left + kTile; ++x) {
          row[x + 1] = score = bestScore(above[x], score, above[x + 1], matches[across[x]]);
        }
      }
    }
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(kTile, 2 * kTile * std::sqrt(size)), tiles = n / kTile;
  const auto scores = harness.inputOutput<int>(elements(n + 1, n + 1));
  for (int i = 0; i <= n; ++i) scores.host[i] = scores.host[i * (n + 1)] = -kGapPenalty * i;
  const auto across = harness.random<unsigned char>(n, 0, kLetters);
  const auto down = harness.random<unsigned char>(n, 0, kLetters);
  int table[kLetters * kLetters];
  for (int a = 0; a < kLetters; ++a) {
    for (int b = 0; b <= a; ++b) {
      const int score = a == b ? harness.uniform(4, 12) : harness.uniform(-5, 3);
      table[a * kLetters + b] = table[b * kLetters + a] = score;
    }
  }
  harness.run(
      {.operations = 4.0 * n * n, .bytes = 4.0 * n * n},
      [&] {
        SET_CONSTANT(similarity, table);
        for (int wave = 0; wave < 2 * tiles - 1; ++wave) {
          const Wave columns(wave, tiles);
          LAUNCH(alignTiles, columns.last - columns.first + 1, kTile, scores.device, across.device,
                 down.device, columns.first, wave, n);
        }
      },
      [&] { reference(scores.host, across.host, down.host, table, n); });
}

}  // namespace ocelot::workloads
