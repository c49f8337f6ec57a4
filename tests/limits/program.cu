// Programs that take too long or want too much: `program CASE`. Each prints the last CUDA error.

#include <cstdio>
#include <cstring>

__global__ void spin(int* out, int step) {
  unsigned value = 2 * threadIdx.x;
  while (value != 1) value = (value + step) % 1000;  // spin
  *out = value;
}

__global__ void meet(int* out, int step) {
  __shared__ int turns;
  for (unsigned i = 0; i != 1; i += step) {  // meet
    if (threadIdx.x == 0) ++turns;           // meet
    __syncthreads();                         // meet
  }
  *out = turns;
}

__global__ void poll(volatile int* flag) {
  while (*flag == 0) {  // poll
  }
}

__global__ void touch(int* out) { *out = 1; }

// Takes memory until there is none, and then shows that the device still works.
cudaError_t exhaust(int* word) {
  constexpr int kMost = 4096;
  static void* pieces[kMost];
  int count = 0;
  cudaError_t status = cudaSuccess;
  while (count < kMost && (status = cudaMalloc(&pieces[count], 64 << 20)) == cudaSuccess) ++count;
  std::printf("%d MiB, then %s\n", 64 * count, cudaGetErrorName(status));
  void* more = nullptr;
  std::printf("%s\n", cudaGetErrorName(cudaMallocManaged(&more, size_t{1} << 40)));
  std::printf("%s\n", cudaGetErrorName(cudaMallocHost(&more, size_t{1} << 40)));
  while (count > 0) cudaFree(pieces[--count]);
  touch<<<1, 1>>>(word);
  return cudaDeviceSynchronize();
}

int countThreads() {
  std::FILE* status = std::fopen("/proc/self/status", "r");
  int threads = 0;
  for (char line[256]; std::fgets(line, sizeof line, status);) {
    std::sscanf(line, "Threads: %d", &threads);
  }
  std::fclose(status);
  return threads;
}

int main(int argc, char** argv) {
  const auto is = [&](const char* name) { return argc == 2 && std::strcmp(argv[1], name) == 0; };
  int* word = nullptr;
  if (const cudaError_t status = cudaMalloc(&word, sizeof *word)) {
    std::printf("%s\n", cudaGetErrorName(status));
    return 0;
  }
  cudaMemset(word, 0, sizeof *word);
  if (is("spin")) spin<<<4, 64>>>(word, 2);
  if (is("meet")) meet<<<1, 64>>>(word, 2);
  if (is("poll")) poll<<<4, 64>>>(word);
  if (is("grid")) touch<<<dim3(1 << 30, 65535), 1024>>>(word);
  if (is("short") || is("threads")) {
    for (int i = 0; i < 100; ++i) touch<<<64, 64>>>(word);
  }
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = is("memory") ? exhaust(word) : cudaDeviceSynchronize();
  if (is("threads")) std::printf("%d\n", countThreads());
  std::printf("%s\n", cudaGetErrorName(status));
}
