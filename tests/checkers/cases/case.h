#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

/// A program of cases: `PROGRAM NAME bug` has the case's bug, and `PROGRAM NAME fixed` is the same
/// without it. tests/checkers/check reads this macro: `rule` is all that the bug may be reported
/// as, at the `// BUG` lines of the case's namespace; `options` are for `ocelot run`.
#define CASE(name, rule, options)                                \
  void run(bool bug);                                            \
  const bool registered = allCases().emplace(#name, run).second; \
  void run([[maybe_unused]] bool bug)

inline std::map<std::string, void (*)(bool)>& allCases() {
  static std::map<std::string, void (*)(bool)> cases;
  return cases;
}

enum class Start { Zeros, Undefined };

/// Device memory for the length of a scope.
template <typename T = int>
class Buffer {
 public:
  explicit Buffer(size_t count, Start start = Start::Zeros) {
    cudaMalloc(&data_, count * sizeof(T));
    if (start == Start::Zeros) cudaMemset(data_, 0, count * sizeof(T));
    cudaDeviceSynchronize();
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { cudaFree(data_); }

  operator T*() const { return data_; }

 private:
  T* data_ = nullptr;
};

class Stream {
 public:
  Stream() { cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking); }
  Stream(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(stream_); }

  operator cudaStream_t() const { return stream_; }

  void waitFor(cudaStream_t other) const {
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaEventRecord(event, other);
    cudaStreamWaitEvent(stream_, event);
    cudaEventDestroy(event);
  }

 private:
  cudaStream_t stream_ = nullptr;
};

int main(int argc, char** argv) {
  if (argc != 3 || !allCases().contains(argv[1])) {
    std::fprintf(stderr, "usage: %s CASE bug|fixed\n", argv[0]);
    return 2;
  }
  allCases()[argv[1]](std::string(argv[2]) == "bug");
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess ? 0 : 1;
}
