// Pins what becomes of work in flight when a process exits, and calls from a static destructor (one
// process for each).
// nvcc: -lcuda
#include <sys/wait.h>
#include <unistd.h>

#include "report.h"

__global__ void say() { printf("from the kernel\n"); }
__global__ void spin(volatile int* flag) {
  while (*flag == 0) continue;
}
__global__ void store(int* p, int value) { *p = value; }

struct Holder {
  int* memory = nullptr;
  Holder() { MUST(cudaMalloc(&memory, 4)); }
  ~Holder() {
    LAUNCH(store<<<1, 1>>>(memory, 8));
    VALUE(peek(memory));
    SHOW(cudaFree(memory));
  }
};

static void inChild(const char* what, void (*body)()) {
  std::printf("# %s\n", what);
  if (pid_t child = fork()) {
    int status = -1;
    waitpid(child, &status, 0);
    VALUE(status);
    return;
  }
  body();
  std::exit(0);
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  inChild("printf, then a reset", [] {
    say<<<1, 1>>>();
    cudaDeviceReset();
  });
  inChild("a static destructor", [] {
    static Holder holder;
    store<<<1, 1>>>(holder.memory, 7);
    VALUE(peek(holder.memory));
  });
  inChild("a fork after the first call", [] {
    cudaFree(nullptr);
    inChild("in the grandchild", [] {
      int* p;
      SHOW(cudaMalloc(&p, 4));
    });
  });
  inChild("printf, never waited for", [] { say<<<1, 1>>>(); });
  inChild("a kernel that never ends", [] {
    int* flag;
    MUST(cudaMallocHost(&flag, 4));
    *flag = 0;
    alarm(20);
    spin<<<1, 1>>>(flag);
  });
}
