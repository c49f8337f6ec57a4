// Preloaded into a CUDA or an OpenCL program, this times its kernels in the same way for both: wait
// for earlier work, then measure from the launch until it is complete. Each launch becomes a line
// "KERNEL THREADS SECONDS CPU_SECONDS" in the file that KERNEL_CLOCK_FILE names. A failed launch
// ends the program.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
  unsigned x, y, z;
} Dim3;

// Looks up the function that the program would have called.
#define FIND(variable, name)                        \
  if (!variable) variable = dlsym(RTLD_NEXT, name); \
  if (!variable) fail(name " is not in a shared library")

static void fail(const char* message) {
  fprintf(stderr, "kernel_clock: %s\n", message);
  exit(1);
}

typedef struct {
  double cpu, wall;
} Times;

static double secondsOn(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static Times startTimes(void) {
  const double cpu = secondsOn(CLOCK_PROCESS_CPUTIME_ID);
  return (Times){cpu, secondsOn(CLOCK_MONOTONIC)};
}

static int record(const void* kernel, size_t threads, Times start, int failed) {
  const double wall = secondsOn(CLOCK_MONOTONIC) - start.wall;
  const double cpu = secondsOn(CLOCK_PROCESS_CPUTIME_ID) - start.cpu;
  static FILE* file;
  const char* path = getenv("KERNEL_CLOCK_FILE");
  if (failed) fail("a launch failed");
  if (!file && !(path && (file = fopen(path, "w")))) fail("cannot write KERNEL_CLOCK_FILE");
  fprintf(file, "%p %zu %.9f %.9f\n", kernel, threads, wall, cpu);
  return 0;
}

int cudaLaunchKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments, size_t shared,
                     void* stream) {
  static __typeof__(cudaLaunchKernel)* launch;
  static int (*finish)(void);
  FIND(launch, "cudaLaunchKernel");
  FIND(finish, "cudaDeviceSynchronize");
  const size_t threads = (size_t)grid.x * grid.y * grid.z * block.x * block.y * block.z;
  finish();
  const Times start = startTimes();
  const int status = launch(kernel, grid, block, arguments, shared, stream);
  return record(kernel, threads, start, status || finish());
}

// OpenCL programs have kernels in place of cudaMemset, which is not timed.
static int standsForMemset(void* kernel) {
  enum { kFunctionName = 0x1190 };
  static int (*query)(void*, unsigned, size_t, void*, size_t*);
  FIND(query, "clGetKernelInfo");
  char name[256] = "";
  query(kernel, kFunctionName, sizeof(name), name, NULL);
  return strstr(name, "memset") != NULL;
}

int clEnqueueNDRangeKernel(void* queue, void* kernel, unsigned dimensions, const size_t* offset,
                           const size_t* global, const size_t* local, unsigned eventCount,
                           const void* events, void* event) {
  static __typeof__(clEnqueueNDRangeKernel)* launch;
  static int (*finish)(void*);
  FIND(launch, "clEnqueueNDRangeKernel");
  FIND(finish, "clFinish");
  const int isTimed = !standsForMemset(kernel);
  size_t threads = 1;
  for (unsigned i = 0; i < dimensions; ++i) threads *= global[i];
  finish(queue);
  const Times start = startTimes();
  const int status =
      launch(queue, kernel, dimensions, offset, global, local, eventCount, events, event);
  const int failed = status || finish(queue);
  return isTimed ? record(kernel, threads, start, failed) : status;
}
