// Pins launches whose shape and arguments are set on the function beforehand, and the size of an
// argument buffer.
// nvcc: -lcuda -Wno-deprecated-declarations
#include "report.h"

static const char ptx[] = R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry add(.param .u64 out, .param .u32 amount) {
  .reg .u32 %r;
  .reg .u64 %p;
  ld.param.u64 %p, [out];
  ld.param.u32 %r, [amount];
  red.add.u32 [%p], %r;
  ret;
})";

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  int* out;
  CUmodule module;
  CUfunction add;
  MUST(cudaMalloc(&out, 4));
  MUST(cudaMemset(out, 0, 4));
  MUST(cuModuleLoadData(&module, ptx));
  MUST(cuModuleGetFunction(&add, module, "add"));

  std::puts("# set, then launch");
  SHOW(cuFuncSetBlockShape(add, 4, 2, 1));
  SHOW(cuFuncSetSharedSize(add, 64));
  SHOW(cuParamSetv(add, 0, &out, sizeof out));
  SHOW(cuParamSeti(add, 8, 5));
  SHOW(cuParamSeti(add, 100000, 5));
  SHOW(cuParamSetSize(add, 12));
  QUERY(peek(out), cuLaunchGrid(add, 3, 2));
  QUERY(peek(out), cuLaunch(add));
  QUERY(peek(out), cuLaunchGridAsync(add, 2, 1, nullptr));

  std::puts("# argument buffers");
  struct {
    int* out;
    unsigned amount;
    char spare[20];
  } packed = {out, 0};
  size_t size = 12;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  size = 16;
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  size = 8;
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  SHOW(cuCtxSynchronize());

  std::puts("# a library's module");
  CUlibrary library;
  MUST(cuLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  MUST(cuLibraryGetModule(&module, library));
  SHOW(cuModuleUnload(module));
}
