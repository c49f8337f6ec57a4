// Runs the kernel `fill` of the module in a file, and prints the number that it stores.
#include <stdio.h>

int cuInit(unsigned flags);
int cuCtxCreate_v2(void** context, unsigned flags, int device);
int cuModuleLoad(void** module, const char* path);
int cuModuleGetFunction(void** function, void* module, const char* name);
int cuMemAllocManaged(int** memory, size_t bytes, unsigned flags);
int cuLaunchKernel(void* function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                   unsigned blockY, unsigned blockZ, unsigned sharedBytes, void* stream,
                   void** arguments, void** extra);
int cuCtxSynchronize(void);

int main(int argc, char** argv) {
  void *context, *module, *fill;
  int* number;
  void* arguments[] = {&number};
  if (argc != 2 || cuInit(0) || cuCtxCreate_v2(&context, 0, 0) || cuModuleLoad(&module, argv[1]) ||
      cuModuleGetFunction(&fill, module, "fill") || cuMemAllocManaged(&number, sizeof *number, 1) ||
      cuLaunchKernel(fill, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL) || cuCtxSynchronize()) {
    return 1;
  }
  printf("%d\n", *number);
}
