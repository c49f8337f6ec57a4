// The benchmark's kernels, in CUDA and OpenCL C at once. They are written as one would write them
// for a GPU and must not be tuned for either implementation. Each writes its first argument only.
#include "bench/dialect.h"
#include "bench/shapes.h"

KERNEL saxpy(GLOBAL float* out, const GLOBAL float* x, const GLOBAL float* y, float a, int n) {
  int i = GLOBAL_X;
  if (i < n) out[i] = a * x[i] + y[i];
}

KERNEL grid_stride(GLOBAL float* out, const GLOBAL float* x, float slope, int n) {
  for (int i = GLOBAL_X; i < n; i += GLOBAL_SIZE) {
    float value = x[i];
    out[i] = value > 0.0f ? value : slope * value;
  }
}

KERNEL sgemm_naive(GLOBAL float* c, const GLOBAL float* a, const GLOBAL float* b, int n) {
  int column = GLOBAL_X, row = GLOBAL_Y;
  if (row >= n || column >= n) return;
  float sum = 0.0f;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

KERNEL sgemm_tiled(GLOBAL float* c, const GLOBAL float* a, const GLOBAL float* b, int n) {
  SHARED float tileA[TILE][TILE];
  SHARED float tileB[TILE][TILE];
  int x = LOCAL_X, y = LOCAL_Y;
  int column = GROUP_X * TILE + x, row = GROUP_Y * TILE + y;
  float sum = 0.0f;
  for (int start = 0; start < n; start += TILE) {
    tileA[y][x] = a[row * n + start + x];
    tileB[y][x] = b[(start + y) * n + column];
    BARRIER();
    for (int k = 0; k < TILE; ++k) sum += tileA[y][k] * tileB[k][x];
    BARRIER();
  }
  c[row * n + column] = sum;
}

KERNEL stencil(GLOBAL float* out, const GLOBAL float* in, int n) {
  int x = GLOBAL_X, y = GLOBAL_Y;
  if (x >= n || y >= n) return;
  int i = y * n + x;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) {
    out[i] = in[i];
  } else {
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
  }
}

// The sum of each block's elements, by a tree in shared memory.
KERNEL reduction(GLOBAL float* sums, const GLOBAL float* in, int n) {
  SHARED float partial[BLOCK];
  int t = LOCAL_X, i = GLOBAL_X;
  partial[t] = i < n ? in[i] : 0.0f;
  BARRIER();
  for (int step = LOCAL_SIZE / 2; step > 0; step /= 2) {
    if (t < step) partial[t] += partial[t + step];
    BARRIER();
  }
  if (t == 0) sums[GROUP_X] = partial[0];
}

// The inclusive prefix sums of each block's elements.
KERNEL scan(GLOBAL int* out, const GLOBAL int* in, int n) {
  SHARED int sums[BLOCK];
  int t = LOCAL_X, i = GLOBAL_X;
  sums[t] = i < n ? in[i] : 0;
  BARRIER();
  for (int step = 1; step < LOCAL_SIZE; step *= 2) {
    int before = t >= step ? sums[t - step] : 0;
    BARRIER();
    sums[t] += before;
    BARRIER();
  }
  if (i < n) out[i] = sums[t];
}

// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
FUNCTION float normal_below(float x) {
  float t = 1.0f / (1.0f + 0.2316419f * fabsf(x));
  float series = 1.330274429f;
  series = series * t - 1.821255978f;
  series = series * t + 1.781477937f;
  series = series * t - 0.356563782f;
  series = series * t + 0.319381530f;
  float tail = 0.398942280f * expf(-0.5f * x * x) * series * t;
  return x > 0.0f ? 1.0f - tail : tail;
}

// The prices of n calls, then of n puts.
KERNEL black_scholes(GLOBAL float* prices, const GLOBAL float* spot, const GLOBAL float* strike,
                     const GLOBAL float* years, float rate, float volatility, int n) {
  int i = GLOBAL_X;
  if (i >= n) return;
  float s = spot[i], k = strike[i], t = years[i];
  float spread = volatility * sqrtf(t);
  float d1 = (logf(s / k) + (rate + 0.5f * volatility * volatility) * t) / spread;
  float discounted = k * expf(-rate * t);
  float call = s * normal_below(d1) - discounted * normal_below(d1 - spread);
  prices[i] = call;
  prices[n + i] = call - s + discounted;
}

// The acceleration of each body. A body is its position and, in w, its mass.
KERNEL nbody(GLOBAL float* acceleration, const GLOBAL float4* bodies, float softening, int n) {
  SHARED float4 tile[BLOCK];
  int t = LOCAL_X, i = GLOBAL_X;
  float4 self = bodies[i];
  float ax = 0.0f, ay = 0.0f, az = 0.0f;
  for (int start = 0; start < n; start += BLOCK) {
    tile[t] = bodies[start + t];
    BARRIER();
    for (int j = 0; j < BLOCK; ++j) {
      float4 other = tile[j];
      float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
      float pull = other.w * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    BARRIER();
  }
  acceleration[3 * i] = ax;
  acceleration[3 * i + 1] = ay;
  acceleration[3 * i + 2] = az;
}

// Fused operations are explicit, so that every implementation must give the same counts.
KERNEL mandelbrot(GLOBAL int* counts, float step, int limit, int n) {
  int column = GLOBAL_X, row = GLOBAL_Y;
  if (column >= n || row >= n) return;
  float cx = fmaf((float)column, step, -2.0f), cy = fmaf((float)row, step, -1.25f);
  float x = 0.0f, y = 0.0f;
  int count = 0;
  while (count < limit && fmaf(x, x, y * y) < 4.0f) {
    float next = fmaf(x, x, fmaf(-y, y, cx));
    y = fmaf(2.0f * x, y, cy);
    x = next;
    ++count;
  }
  counts[row * n + column] = count;
}

// A matrix in compressed rows times a vector, one thread to a row.
KERNEL spmv(GLOBAL float* y, const GLOBAL int* rowStart, const GLOBAL int* columns,
            const GLOBAL float* values, const GLOBAL float* x, int rows) {
  int row = GLOBAL_X;
  if (row >= rows) return;
  float sum = 0.0f;
  for (int k = rowStart[row]; k < rowStart[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

// For each block, the counts of the bytes that it reads.
KERNEL histogram(GLOBAL int* counts, const GLOBAL unsigned char* bytes, int n) {
  SHARED int bins[BINS];
  for (int bin = LOCAL_X; bin < BINS; bin += LOCAL_SIZE) bins[bin] = 0;
  BARRIER();
  for (int i = GLOBAL_X; i < n; i += GLOBAL_SIZE) atomicAdd(&bins[bytes[i]], 1);
  BARRIER();
  for (int bin = LOCAL_X; bin < BINS; bin += LOCAL_SIZE) counts[GROUP_X * BINS + bin] = bins[bin];
}

KERNEL transpose(GLOBAL float* out, const GLOBAL float* in, int n) {
  SHARED float tile[TRANSPOSE_TILE][TRANSPOSE_TILE + 1];
  int x = LOCAL_X, y = LOCAL_Y;
  int left = GROUP_X * TRANSPOSE_TILE, top = GROUP_Y * TRANSPOSE_TILE;
  for (int j = 0; j < TRANSPOSE_TILE; j += TRANSPOSE_ROWS) {
    tile[y + j][x] = in[(top + y + j) * n + left + x];
  }
  BARRIER();
  for (int j = 0; j < TRANSPOSE_TILE; j += TRANSPOSE_ROWS) {
    out[(left + y + j) * n + top + x] = tile[x][y + j];
  }
}
