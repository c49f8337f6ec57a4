// Repeats something, and prints the resident bytes after a tenth of the rounds and after all.
//
//   soak launches COUNT    launches on two streams, with an event between each pair
//   soak modules COUNT     loads a module that has a variable, runs its kernel, and unloads it
#include <string>

#include "bench/probes/support.h"

// Modules differ in one constant, which takes this many values.
constexpr int kModuleKinds = 16;

__global__ void count(unsigned* total) { atomicAdd(total, 1); }

std::string moduleAdding(int addend) {
  return R"(.version 7.0
.target sm_80
.address_size 64
.global .u32 table[1024];
.visible .entry add(.param .u64 total) {
  .reg .u64 %address;
  .reg .u32 %value;
  ld.param.u64 %address, [total];
  ld.global.u32 %value, [table];
  add.u32 %value, %value, )" +
         std::to_string(addend) + R"(;
  red.add.u32 [%address], %value;
})";
}

// Each returns how much it adds to the total.

unsigned launchOnce(int round, unsigned* total) {
  static cudaStream_t streams[2];
  if (round < 2) check(cudaStreamCreate(&streams[round]));
  count<<<2, 32, 0, streams[round % 2]>>>(total);
  if (round % 2 == 1) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event));
    check(cudaEventRecord(event, streams[1]));
    check(cudaStreamWaitEvent(streams[0], event));
    check(cudaEventDestroy(event));
  }
  return 64;
}

unsigned loadOnce(int round, unsigned* total) {
  const std::string text = moduleAdding(round % kModuleKinds);
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  void* arguments[] = {&total};
  check(cudaLibraryLoadData(&library, text.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  check(cudaLibraryGetKernel(&kernel, library, "add"));
  check(cudaLaunchKernel(kernel, 1, 1, arguments));
  check(cudaDeviceSynchronize());
  check(cudaLibraryUnload(library));
  return round % kModuleKinds;
}

int main(int argc, char** argv) {
  const int rounds = argc == 3 ? std::atoi(argv[2]) : 0;
  const bool loads = rounds >= 10 && std::strcmp(argv[1], "modules") == 0;
  require(loads || (rounds >= 10 && std::strcmp(argv[1], "launches") == 0),
          "usage: soak launches|modules COUNT");
  unsigned* total = nullptr;
  check(cudaMallocManaged(&total, sizeof *total));
  unsigned expected = *total = 0;
  for (int round = 0; round < rounds; ++round) {
    expected += (loads ? loadOnce : launchOnce)(round, total);
    if (round + 1 != rounds / 10 && round + 1 != rounds) continue;
    check(cudaDeviceSynchronize());
    require(*total == expected, "the total is wrong");
    std::printf("%ld\n", memoryBytes("VmRSS"));
  }
}
