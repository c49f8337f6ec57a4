// Prints API calls with their results.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

inline const char* name(cudaError_t e) { return cudaGetErrorName(e); }
inline const char* name(CUresult e) {
  const char* text = "?";
  cuGetErrorName(e, &text);
  return text;
}

#define SHOW(...) std::printf("%s -> %s\n", #__VA_ARGS__, name(__VA_ARGS__))
#define VALUE(...) std::printf("%s -> %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
#define QUERY(out, ...)                                                                     \
  do {                                                                                      \
    auto e_ = (__VA_ARGS__);                                                                \
    if (e_)                                                                                 \
      std::printf("%s -> %s\n", #__VA_ARGS__, name(e_));                                    \
    else                                                                                    \
      std::printf("%s -> %s / %s: %lld\n", #__VA_ARGS__, name(e_), #out, (long long)(out)); \
  } while (0)
#define LAUNCH(...)                                                    \
  do {                                                                 \
    cudaGetLastError();                                                \
    __VA_ARGS__;                                                       \
    std::printf("%s -> %s\n", #__VA_ARGS__, name(cudaGetLastError())); \
  } while (0)
#define MUST(...)                                                      \
  do {                                                                 \
    if (auto e_ = (__VA_ARGS__)) {                                     \
      std::printf("setup failed: %s -> %s\n", #__VA_ARGS__, name(e_)); \
      std::exit(1);                                                    \
    }                                                                  \
  } while (0)

inline int peek(const void* device) {
  int value = -1;
  MUST(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDefault));
  return value;
}
