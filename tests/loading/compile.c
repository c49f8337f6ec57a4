// Has NVRTC compile the kernel `fill` with the given options, and writes the cubin to a file.
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

int compileTo(const char* path, int count, const char* const* options) {
  const char* source = "extern \"C\" __global__ void fill(int* p) { *p = 42; }";
  nvrtcProgram program;
  size_t size;
  if (nvrtcCreateProgram(&program, source, "fill.cu", 0, NULL, NULL)) return 1;
  const nvrtcResult result = nvrtcCompileProgram(program, count, options);
  if (result != NVRTC_SUCCESS) return puts(nvrtcGetErrorString(result)) == EOF;
  if (nvrtcGetProgramLogSize(program, &size) || size > 1) return 1;
  if (nvrtcGetCUBINSize(program, &size)) return 1;
  char* cubin = malloc(size);
  FILE* file = fopen(path, "wb");
  return nvrtcGetCUBIN(program, cubin) || fwrite(cubin, 1, size, file) != size || fclose(file);
}

int main(int argc, char** argv) { return compileTo(argv[1], argc - 2, (const char**)argv + 2); }
