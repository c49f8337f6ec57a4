// Kernels as textbooks have them, in which ptxas may merge or predicate accesses.
#include <mma.h>

constexpr int kSide = 64, kTile = 16;

extern "C" __global__ void reduce_interleaved(const float* in, float* out) {
  __shared__ float partial[256];
  const unsigned t = threadIdx.x;
  partial[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    const unsigned i = 2 * step * t;
    if (i < blockDim.x) partial[i] += partial[i + step];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = partial[0];
}

extern "C" __global__ void tiled_product(const float* in, float* out) {
  __shared__ float a[kTile][kTile], b[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * kTile + x, row = blockIdx.y * kTile + y;
  float sum = 0;
  for (int first = 0; first < kSide; first += kTile) {
    a[y][x] = in[row * kSide + first + x];
    b[y][x] = in[(first + y) * kSide + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  out[row * kSide + column] = sum;
}

extern "C" __global__ void stencil(const float* __restrict__ in, float* out) {
  const int x = blockIdx.x * kTile + threadIdx.x, y = blockIdx.y * kTile + threadIdx.y;
  if (x == 0 || y == 0 || x == kSide - 1 || y == kSide - 1) return;
  const int i = y * kSide + x;
  out[i] = in[i - 1] + in[i + 1] + in[i - kSide] + in[i + kSide];
}

extern "C" __global__ void structures(const float3* in, float3* out) {
  const float3 p = in[threadIdx.x];
  out[threadIdx.x] = {p.y, p.z, p.x};
}

extern "C" __global__ void reverse_doubles(const double* in, double* out) {
  __shared__ double values[100];
  values[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = values[99 - threadIdx.x];
}

extern "C" __global__ void fragments(const half* in, float* out) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(c, 0);
  load_matrix_sync(a, in, kSide);
  load_matrix_sync(b, in + 1024, kSide);
  mma_sync(c, a, b, c);
  store_matrix_sync(out, c, kSide, mem_row_major);
}

int main() {
  float *in, *out;
  cudaMalloc(&in, kSide * kSide * sizeof(float));
  cudaMalloc(&out, kSide * kSide * sizeof(float));
  cudaMemset(in, 0, kSide * kSide * sizeof(float));
  const dim3 grid(kSide / kTile, kSide / kTile), block(kTile, kTile);
  reduce_interleaved<<<4, 256>>>(in, out);
  tiled_product<<<grid, block>>>(in, out);
  stencil<<<grid, block>>>(in, out);
  structures<<<1, 70>>>(reinterpret_cast<float3*>(in), reinterpret_cast<float3*>(out));
  reverse_doubles<<<1, 100>>>(reinterpret_cast<double*>(in), reinterpret_cast<double*>(out));
  fragments<<<1, 32>>>(reinterpret_cast<half*>(in), out);
  return cudaDeviceSynchronize();
}
