// Motion estimation, as in a video encoder: for each 16 by 16 macroblock of a frame and each shift
// in a search range, the sums of absolute differences from the previous frame. They are taken over
// the macroblock's 4 by 4 squares, and then added up for its 8 by 8 quarters. The previous frame
// has a margin for the search.
#include "tests/suites/harness/workload.h"

constexpr int kMacroblock = 16;
constexpr int kSquare = 4;
constexpr int kSquaresAcross = kMacroblock / kSquare;
constexpr int kSquares = kSquaresAcross * kSquaresAcross;
constexpr int kQuarters = 4;
constexpr int kSearch = 16;
constexpr int kShifts = kSearch * kSearch;
constexpr int kWindow = kMacroblock + kSearch;

// A block takes a macroblock, and a thread one shift.
__global__ void sumSquares(unsigned short* sums, const unsigned char* frame,
                           const unsigned char* previous, int n) {
  __shared__ unsigned char current[kMacroblock][kMacroblock];
  __shared__ unsigned char window[kWindow][kWindow];
  int tx = threadIdx.x, ty = threadIdx.y;
  int left = blockIdx.x * kMacroblock, top = blockIdx.y * kMacroblock;
  current[ty][tx] = frame[(top + ty) * n + left + tx];
  for (int y = ty; y < kWindow; y += kSearch) {
    for (int x = tx; x < kWindow; x += kSearch) {
      window[y][x] = previous[(top + y) * (n + kSearch) + left + x];
    }
  }
  __syncthreads();

  int macroblock = blockIdx.y * gridDim.x + blockIdx.x;
  for (int square = 0; square < kSquares; ++square) {
    int x0 = square % kSquaresAcross * kSquare, y0 = square / kSquaresAcross * kSquare;
    int sum = 0;
    for (int y = 0; y < kSquare; ++y) {
      for (int x = 0; x < kSquare; ++x) {
        sum += abs(current[y0 + y][x0 + x] - window[y0 + y + ty][x0 + x + tx]);
      }
    }
    sums[(macroblock * kSquares + square) * kShifts + ty * kSearch + tx] = (unsigned short)sum;
  }
}

__host__ __device__ void sumQuarter(unsigned short* quarters, const unsigned short* squares,
                                    int macroblock, int quarter, int shift) {
  int corner = quarter / 2 * 2 * kSquaresAcross + quarter % 2 * 2;
  int above = (macroblock * kSquares + corner) * kShifts + shift;
  int below = above + kSquaresAcross * kShifts;
  quarters[(macroblock * kQuarters + quarter) * kShifts + shift] =
      squares[above] + squares[above + kShifts] + squares[below] + squares[below + kShifts];
}

__global__ void sumQuarters(unsigned short* quarters, const unsigned short* squares) {
  sumQuarter(quarters, squares, blockIdx.x, blockIdx.y, threadIdx.x);
}

namespace ocelot::workloads {

/// The sums of one square, for all shifts. The two pointers are to its corner.
static void searchSquare(unsigned short* sums, const unsigned char* frame,
                         const unsigned char* previous, int n) {
  for (int dy = 0; dy < kSearch; ++dy) {
    unsigned short row[kSearch] = {};
    for (int y = 0; y < kSquare; ++y) {
      for (int x = 0; x < kSquare; ++x) {
        const unsigned char* shifted = previous + (y + dy) * (n + kSearch) + x;
#pragma omp simd
        for (int dx = 0; dx < kSearch; ++dx) row[dx] += std::abs(frame[y * n + x] - shifted[dx]);
      }
    }
    std::memcpy(sums + dy * kSearch, row, sizeof row);
  }
}

static void reference(unsigned short* quarters, unsigned short* squares, const unsigned char* frame,
                      const unsigned char* previous, int n) {
  const int across = n / kMacroblock;
#pragma omp parallel for
  for (int macroblock = 0; macroblock < across * across; ++macroblock) {
    for (int square = 0; square < kSquares; ++square) {
      const int x = macroblock % across * kMacroblock + square % kSquaresAcross * kSquare;
      const int y = macroblock / across * kMacroblock + square / kSquaresAcross * kSquare;
      searchSquare(squares + (macroblock * kSquares + square) * kShifts, frame + y * n + x,
                   previous + y * (n + kSearch) + x, n);
    }
    for (int quarter = 0; quarter < kQuarters; ++quarter) {
      for (int shift = 0; shift < kShifts; ++shift) {
        sumQuarter(quarters, squares, macroblock, quarter, shift);
      }
    }
  }
}

void workload(Harness& harness, double size) {
  const int across = multipleOf(1, 2 * std::sqrt(size)), n = elements(across, kMacroblock);
  const int searches = elements(across, across, kShifts);
  const auto squares = harness.output<unsigned short>(elements(searches, kSquares));
  const auto quarters = harness.output<unsigned short>(searches * kQuarters);
  const auto frame = harness.random<unsigned char>(n * n, 0, 256);
  const auto previous = harness.random<unsigned char>((n + kSearch) * (n + kSearch), 0, 256);

  const dim3 macroblocks(across, across), shifts(kSearch, kSearch);
  const dim3 quarterGrid(across * across, kQuarters);
  harness.run(
      {.operations = 3.0 * n * n * kShifts, .bytes = 2.0 * (squares.count + quarters.count)},
      [&] {
        LAUNCH(sumSquares, macroblocks, shifts, squares.device, frame.device, previous.device, n);
        LAUNCH(sumQuarters, quarterGrid, kShifts, quarters.device, squares.device);
      },
      [&] { reference(quarters.host, squares.host, frame.host, previous.host, n); });
}

}  // namespace ocelot::workloads
