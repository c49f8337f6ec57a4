// Makes a CUDA program out of named scenarios: `PROGRAM NAME` runs one, and exits 0 if every
// expectation in it holds.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

inline void expectEqual(long long actual, long long expected, const char* text, int line) {
  if (actual != expected) {
    std::printf("line %d: %s is %lld, not %lld\n", line, text, actual, expected);
    std::exit(1);
  }
}

#define EXPECT(expected, ...) expectEqual((__VA_ARGS__), (expected), #__VA_ARGS__, __LINE__)
#define OK(...) EXPECT(0, __VA_ARGS__)

inline std::map<std::string, void (*)()>& scenarios() {
  static std::map<std::string, void (*)()> all;
  return all;
}

#define SCENARIO(name)                                                     \
  static void name();                                                      \
  static const bool name##Known = scenarios().emplace(#name, name).second; \
  static void name()

template <typename T = int>
T* zeroed(size_t count = 1) {
  T* memory = nullptr;
  OK(cudaMalloc(&memory, count * sizeof(T)));
  OK(cudaMemset(memory, 0, count * sizeof(T)));
  return memory;
}

inline int peek(const int* device) {
  int value = -1;
  OK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDefault));
  return value;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    return 2;
  }
  scenarios().at(argv[1])();
  std::puts("passed");
}
