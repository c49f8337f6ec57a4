// Has NVRTC compile the kernel `fill` with the given options, and writes the cubin to a file.
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

static int writeCubin(nvrtcProgram program, const char* path) {
  size_t size;
  if (nvrtcGetProgramLogSize(program, &size) || size > 1) return 1;
  if (nvrtcGetCUBINSize(program, &size)) return 1;
  char* cubin = malloc(size);
  FILE* file = fopen(path, "wb");
  const int failed =
      nvrtcGetCUBIN(program, cubin) || fwrite(cubin, 1, size, file) != size || fclose(file);
  free(cubin);
  return failed;
}

int compileTo(const char* path, int count, const char* const* options) {
  const char* source = "extern \"C\" __global__ void fill(int* p) { *p = 42; }";
  nvrtcProgram program;
  if (nvrtcCreateProgram(&program, source, "fill.cu", 0, NULL, NULL)) return 1;
  const nvrtcResult result = nvrtcCompileProgram(program, count, options);
  const int failed = result == NVRTC_SUCCESS ? writeCubin(program, path)
                                             : puts(nvrtcGetErrorString(result)) == EOF;
  return nvrtcDestroyProgram(&program) || failed;
}

int main(int argc, char** argv) { return compileTo(argv[1], argc - 2, (const char**)argv + 2); }
