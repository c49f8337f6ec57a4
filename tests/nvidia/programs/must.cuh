#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

#define MUST(...)                                                       \
  do {                                                                  \
    if (const cudaError_t error = (__VA_ARGS__)) {                      \
      std::printf("%s -> %s\n", #__VA_ARGS__, cudaGetErrorName(error)); \
      std::exit(1);                                                     \
    }                                                                   \
  } while (0)
