// Prints the seconds that it takes to load a generated module and to launch each of its kernels
// once. A small module goes first, so that what a process pays only once is not counted.
//
//   long_ptx KERNELS STAGES    each stage of a kernel has a load, arithmetic, a branch and a store
#include <string>

#include "bench/probes/support.h"

constexpr unsigned kThreads = 64;

// What a stage does to a thread's value. `salt` is different in every stage of a module.
unsigned afterStage(unsigned value, unsigned salt) {
  value = value * 33 + salt;
  value ^= value >> 7;
  return value % 4 == 0 ? value : value * 5 + salt;
}

std::string stageText(unsigned salt) {
  char text[512];
  std::snprintf(text, sizeof text, R"(
  ld.global.u32 value, [address];
  mad.lo.u32 value, value, 33, %u;
  shr.u32 part, value, 7;
  xor.b32 value, value, part;
  st.global.u32 [address], value;
  and.b32 part, value, 3;
  setp.eq.u32 done, part, 0;
  @done bra skip%u;
  mad.lo.u32 value, value, 5, %u;
  st.global.u32 [address], value;
skip%u:
)",
                salt, salt, salt, salt);
  return text;
}

std::string kernelName(int index) { return "kernel" + std::to_string(index); }

std::string moduleText(int kernels, int stages) {
  std::string text = ".version 8.0\n.target sm_80\n.address_size 64\n";
  for (int kernel = 0; kernel < kernels; ++kernel) {
    text += ".visible .entry " + kernelName(kernel) + R"((.param .u64 values) {
  .reg .b32 value, part;
  .reg .b64 address;
  .reg .pred done;
  ld.param.u64 address, [values];
  cvta.to.global.u64 address, address;
  mov.u32 part, %tid.x;
  mad.wide.u32 address, part, 4, address;
)";
    for (int stage = 0; stage < stages; ++stage) text += stageText(kernel * stages + stage);
    text += "  ret;\n}\n";
  }
  return text;
}

double timeModule(int kernels, int stages) {
  const std::string text = moduleText(kernels, stages);
  unsigned* values = nullptr;
  check(cudaMallocManaged(&values, kThreads * sizeof *values));
  for (unsigned thread = 0; thread < kThreads; ++thread) values[thread] = thread;

  cudaLibrary_t library = nullptr;
  const double seconds = secondsOf([&] {
    check(cudaLibraryLoadData(&library, text.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    for (int index = 0; index < kernels; ++index) {
      cudaKernel_t kernel = nullptr;
      check(cudaLibraryGetKernel(&kernel, library, kernelName(index).c_str()));
      void* arguments[] = {&values};
      check(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), 1, kThreads, arguments));
    }
  });

  for (unsigned thread = 0; thread < kThreads; ++thread) {
    unsigned expected = thread;
    for (int salt = 0; salt < kernels * stages; ++salt) expected = afterStage(expected, salt);
    require(values[thread] == expected, "a result is wrong");
  }
  check(cudaLibraryUnload(library));
  check(cudaFree(values));
  return seconds;
}

int main(int argc, char** argv) {
  const int kernels = argc == 3 ? std::atoi(argv[1]) : 0;
  const int stages = argc == 3 ? std::atoi(argv[2]) : 0;
  require(kernels > 0 && stages > 0, "usage: long_ptx KERNELS STAGES");
  timeModule(1, 1);
  std::printf("%.9f\n", timeModule(kernels, stages));
}
