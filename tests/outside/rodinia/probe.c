// Preloaded into programs that could not be checked otherwise. It stops the clock from which some
// take their seed, and writes to copy0.bin, copy1.bin... the results that others fetch and never
// show.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

enum { kDeviceToHost = 2, kSeed = 1234567 };

time_t time(time_t* result) {
  if (result) *result = kSeed;
  return kSeed;
}

int cudaMemcpy(void* to, const void* from, size_t bytes, int kind) {
  int (*next)(void*, const void*, size_t, int) = dlsym(RTLD_NEXT, "cudaMemcpy");
  const int status = next(to, from, bytes, kind);
  if (status != 0 || kind != kDeviceToHost) return status;
  static int copies;
  char name[32];
  snprintf(name, sizeof(name), "copy%d.bin", copies++);
  FILE* file = fopen(name, "wb");
  if (file) {
    fwrite(to, 1, bytes, file);
    fclose(file);
  }
  return status;
}
