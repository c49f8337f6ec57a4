// What the debugger's tests step through. They find lines by the marks in the comments.
#include <unistd.h>

#include <cstdio>
#include <cstring>

__constant__ int weights[4] = {2, 3, 5, 7};
__device__ float bias = 0.5f;

__device__ __forceinline__ int square(int x) {
  return x * x;  // [square]
}

__device__ __forceinline__ int weigh(int x) {
  int squared = square(x);              // [weigh]
  return squared * weights[x % 4] + 1;  // [weighed]
}

__device__ __noinline__ int triangle(int n) {
  if (n <= 0) return 0;         // [triangle]
  int below = triangle(n - 1);  // [recurse]
  return (below ^ 1) + n;       // [unwound]
}

// Each block of 64 threads weighs its part of `in`, and reverses it.
__global__ void reverse(int* out, const int* in, float scale) {
  __shared__ int tile[64];
  int i = blockIdx.x * blockDim.x + threadIdx.x;  // [first]
  int value = weigh(in[i]);                       // [inlined]
  tile[threadIdx.x] = value;                      // [shared]
  __syncthreads();                                // [barrier]
  value = tile[63 - threadIdx.x];                 // [reversed]
  out[i] = value * scale + bias;                  // [store]
}  // [end]

__global__ void nested(int* out, int pick) {
  int table[8];
  for (int k = 0; k < 8; ++k) table[k] = 100 * threadIdx.x + k;
  int total = triangle(threadIdx.x % 3 + 1);  // [call]
  total += table[pick];                       // [returned]
  if (threadIdx.x % 2 == 1) {
    atomicAdd(&out[0], total);  // [odd]
  }
  out[1 + threadIdx.x] = total;  // [joined]
}

template <typename T>
__global__ void poke(T* out, long index) {
  out[threadIdx.x == 37 ? index : threadIdx.x] = 1;  // [poke]
}

__global__ void spin(volatile int* flag) {
  while (*flag == 0) continue;  // [spin]
}

__global__ void halt(int* out) {
  __brkpt();    // [brkpt]
  out[0] = 41;  // [resumed]
}

template <typename T>
struct Flag {
  static __device__ __noinline__ T read(volatile T* flag) { return *flag; }
  static __device__ __noinline__ bool isSet(volatile T* flag) { return read(flag) == 7; }
};

// Warp 0 waits for warp 1, through calls that are not inlined.
__global__ void await(volatile int* flag) {
  if (threadIdx.x == 32) *flag = 7;
  while (!Flag<int>::isSet(flag)) continue;
}

int main(int argc, char** argv) {
  const auto asked = [&](const char* mode) { return argc > 1 && std::strcmp(argv[1], mode) == 0; };
  int host[128];
  for (int i = 0; i < 128; ++i) host[i] = i;
  int *in, *out;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&out, sizeof host);
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, sizeof host);
  if (asked("nested")) {
    nested<<<1, 32>>>(out, 5);
  } else if (asked("fault")) {
    poke<<<2, 64>>>(out, 1L << 34);
  } else if (asked("overrun")) {
    poke<<<1, 64>>>(out, 128);
  } else if (asked("spin")) {
    spin<<<1, 32>>>(out);
  } else if (asked("host")) {
    // The kernel waits for the host, and then the host for a signal.
    int* flag;
    cudaMallocHost(&flag, sizeof *flag);
    *flag = 0;
    spin<<<1, 1>>>(flag);
    *static_cast<volatile int*>(flag) = 1;
    cudaDeviceSynchronize();
    std::puts("answered");
    std::fflush(stdout);
    while (argc > 2) pause();
  } else if (asked("await")) {
    await<<<1, 64>>>(out);
  } else if (asked("brkpt")) {
    halt<<<1, 1>>>(out);
  } else {
    for (int round = 0; round < 2; ++round) reverse<<<2, 64>>>(out, in, 2.0f);
  }
  const cudaError_t status = cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  std::printf("%s, out[0] = %d\n", cudaGetErrorName(status), host[0]);
  char line[64];
  if (asked("echo") && std::fgets(line, sizeof line, stdin)) std::printf("echo: %s", line);
  cudaFree(in);
  cudaFree(out);
  return status == cudaSuccess ? 0 : 3;
}
