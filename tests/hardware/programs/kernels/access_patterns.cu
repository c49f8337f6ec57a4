// Kernels whose addresses are regular, nearly regular or regular only in some launches, each in
// block shapes that fill a vector and shapes that do not. A compiler for CPUs reorders these most.
#include "common.h"

constexpr int kCount = 9001;
constexpr int kWidth = 203, kHeight = 45;
__constant__ unsigned table[40];

// Threads leave the loop in different turns, some skip it, and what it adds up crosses a barrier.
__global__ void stride_then_sum(unsigned* out, unsigned* sums, const unsigned* in, int n) {
  __shared__ unsigned total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  unsigned own = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    if (in[i] % 97 == 0) break;
    if (in[i] & 1) continue;
    out[i] = own += in[i];
  }
  atomicAdd(&total, own);
  __syncthreads();
  if (threadIdx.x == 0) sums[blockIdx.x] = total;
}

__global__ void strides_in_a_loop(unsigned* out, const unsigned* in, int n) {
  if (threadIdx.x % 19 == 7) return;
  size_t first = blockIdx.x * blockDim.x + threadIdx.x, step = gridDim.x * blockDim.x;
  for (unsigned pass = 0; pass < blockIdx.x % 3 + 1; ++pass) {
    for (size_t i = first; i < n; i += step) out[i] = 3 * out[i] + in[i] + pass;
  }
}

__global__ void march(unsigned* out, const unsigned* in, int depth) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= kWidth || y >= 5) return;
  unsigned behind = 0;
  for (int z = 0, i = y * kWidth + x; z < depth; ++z, i += depth * 127) out[i] = behind += in[i];
}

// Clamped, wrapped and mirrored neighbours; the row and column of a flat index; true gathers.
__global__ void neighbours(unsigned* out, const unsigned* in, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const unsigned* row = in + y * width;
  out[y * width + (x + 3) % width] = row[max(x - 2, 0)] + 3 * row[min(x + 1, width - 1)] +
                                     5 * row[abs(x - 40)] + 7 * in[x / height];
}

__global__ void lookups(unsigned* out, const unsigned* in, unsigned limit, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] % 3 != 0) out[i * 7 % n] = table[in[i] % limit] + table[3 + in[i] % 13];
}

// Whole rows of threads, and single ones, leave between barriers.
__global__ void thinning(unsigned* out, const unsigned* in, int rounds) {
  __shared__ unsigned cells[1024];
  int t = threadIdx.y * blockDim.x + threadIdx.x, size = blockDim.x * blockDim.y;
  int i = blockIdx.x * size + t;
  cells[t] = in[i];
  __syncthreads();
  if (threadIdx.y == 1 || t % 11 == 5) return;
  unsigned factor = 1;
  for (int round = 0; round < rounds; ++round, factor = factor * 5 + blockIdx.x) {
    unsigned other = cells[(t ^ (1 << round)) % size];
    __syncthreads();
    if (t < size >> round) cells[t] += other * factor;
    __syncthreads();
  }
  out[i] = cells[t] + factor;
}

__global__ void optional_input(unsigned* out, const unsigned char* bytes, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] += bytes ? bytes[i] : 1;
}

__global__ void float_sums(float* bins, double* total, const unsigned* in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  atomicAdd(&bins[in[i] % 8], float(in[i] % 5));
  atomicAdd(&bins[8 + i / 1000], 0.5f);
  atomicAdd(total, double(in[i]));
}

unsigned blocks(unsigned n, unsigned each) { return (n + each - 1) / each; }

template <class Launch>
void run(const char* name, dim3 block, Launch launch) {
  Buffer<unsigned> out(kCount);
  launch(out.ptr);
  printf("%s, %u x %u: %08x\n", name, block.x, block.y, checksum(out.host().data(), 4 * kCount));
}

int main() {
  CHECK(cudaMemcpyToSymbol(table, randoms(40, 2).data(), sizeof(table)));
  Buffer<unsigned> in(randoms(kWidth * kHeight, 1));

  for (unsigned size : {256, 16, 100}) {
    Buffer<unsigned> sums(5);
    run("stride then sum", size,
        [&](unsigned* out) { stride_then_sum<<<5, size>>>(out, sums, in, kCount); });
    report("sums", sums);
    run("strides in a loop", size,
        [&](unsigned* out) { strides_in_a_loop<<<23, size>>>(out, in, kCount); });
    for (unsigned limit : {16, 40}) {
      run("lookups", size,
          [&](unsigned* out) { lookups<<<blocks(kCount, size), size>>>(out, in, limit, kCount); });
    }
  }

  // More shapes than get code of their own.
  for (dim3 block : {dim3(16, 16), dim3(32, 3), dim3(8, 4), dim3(20, 5), dim3(48, 2)}) {
    dim3 grid(blocks(kWidth, block.x), blocks(kHeight, block.y));
    run("neighbours", block,
        [&](unsigned* out) { neighbours<<<grid, block>>>(out, in, kWidth, kHeight - 1); });
    run("march", block, [&](unsigned* out) { march<<<grid, block>>>(out, in, 8); });
    run("thinning", block, [&](unsigned* out) { thinning<<<7, block>>>(out, in, 4); });
  }

  run("optional input", 128, [&](unsigned* out) {
    const unsigned char* bytes = reinterpret_cast<const unsigned char*>(in.ptr);
    for (const unsigned char* each : {bytes, (const unsigned char*)nullptr, bytes + 1}) {
      optional_input<<<blocks(kCount, 128), 128>>>(out, each, kCount);
    }
  });

  Buffer<float> bins(18);
  Buffer<double> total(1);
  float_sums<<<blocks(kCount, 256), 256>>>(bins, total, in, kCount);
  report("bins", bins);
  report("total", total);
}
