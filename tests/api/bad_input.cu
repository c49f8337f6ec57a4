// Mistakes that must each give a CUDA error, and leave the process alive.
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <vector>

#include "scenario.h"

__global__ void store(int* p) { *p = 1; }
__global__ void load(const int* p, int* out) { out[threadIdx.x] = p[threadIdx.x]; }

static void expectFault(int* pointer, cudaError_t expected) {
  store<<<1, 1>>>(pointer);
  OK(cudaGetLastError());
  EXPECT(expected, cudaDeviceSynchronize());
  OK(cudaDeviceReset());
  int* good = zeroed();
  store<<<1, 1>>>(good);
  EXPECT(1, peek(good));
}

SCENARIO(nullPointer) { expectFault(nullptr, cudaErrorIllegalAddress); }

SCENARIO(wildPointer) { expectFault(reinterpret_cast<int*>(0x1badd000), cudaErrorIllegalAddress); }

SCENARIO(farPastTheEnd) { expectFault(zeroed(100) + (4 << 20), cudaErrorIllegalAddress); }

SCENARIO(misalignedPointer) {
  expectFault(reinterpret_cast<int*>(zeroed<char>(16) + 1), cudaErrorMisalignedAddress);
}

SCENARIO(hostPointer) {
  static int host = 0;
  expectFault(&host, cudaErrorIllegalAddress);
  EXPECT(0, host);
}

SCENARIO(freedPointer) {
  int* freed = zeroed(1 << 20);
  OK(cudaFree(freed));
  expectFault(freed, cudaErrorIllegalAddress);
}

SCENARIO(readOnlyHostMemory) {
  static int host[32] = {5};
  int* out = zeroed(32);
  OK(cudaHostRegister(host, sizeof host, cudaHostRegisterReadOnly));
  load<<<1, 32>>>(host, out);
  EXPECT(5, peek(out));
  expectFault(host, cudaErrorIllegalAddress);
}

SCENARIO(badLaunchShape) {
  store<<<1, dim3(64, 64)>>>(nullptr);
  EXPECT(cudaErrorInvalidValue, cudaGetLastError());
  store<<<0, 1>>>(nullptr);
  EXPECT(cudaErrorInvalidValue, cudaGetLastError());
  store<<<1, 1, 100000>>>(nullptr);
  EXPECT(cudaErrorInvalidValue, cudaGetLastError());
  OK(cudaDeviceSynchronize());
}

SCENARIO(malformedPtx) {
  CUmodule module;
  OK(cudaFree(nullptr));
  EXPECT(CUDA_ERROR_INVALID_PTX, cuModuleLoadData(&module,
                                                  ".version 8.0\n.target sm_80\n.address_size 64\n"
                                                  ".entry k() {\n  frobnicate.u32 1;\n}"));
}

SCENARIO(unsupportedInstruction) {
  CUmodule module;
  CUfunction lacking;
  int* out = zeroed();
  OK(cuModuleLoadData(&module,
                      ".version 8.0\n.target sm_90a\n.address_size 64\n"
                      ".entry k() {\n  wgmma.fence.sync.aligned;\n  ret;\n}"));
  OK(cuModuleGetFunction(&lacking, module, "k"));
  OK(cuLaunchKernel(lacking, 1, 1, 1, 128, 1, 1, 0, nullptr, nullptr, nullptr));
  EXPECT(CUDA_ERROR_NOT_SUPPORTED, cuCtxSynchronize());
  store<<<1, 1>>>(out);
  EXPECT(1, peek(out));
}

// Its header promises a megabyte, and the memory after the header is not mapped.
SCENARIO(truncatedFatBinary) {
  const struct {
    uint32_t magic = 0xBA55ED50;
    uint16_t version = 1, headerBytes = 16;
    uint64_t bytes = 1 << 20;
  } header;
  OK(cudaFree(nullptr));
  const size_t page = sysconf(_SC_PAGESIZE);
  auto* pages = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  OK(munmap(pages + page, page));
  void* image = std::memcpy(pages + page - sizeof header, &header, sizeof header);
  CUmodule module;
  EXPECT(CUDA_ERROR_INVALID_IMAGE, cuModuleLoadData(&module, image));
}

SCENARIO(staleAndForeignHandles) {
  cudaStream_t stream;
  cudaEvent_t event;
  int onStack = 0;
  OK(cudaStreamCreate(&stream));
  OK(cudaEventCreate(&event));
  EXPECT(cudaErrorInvalidResourceHandle, cudaStreamQuery(reinterpret_cast<cudaStream_t>(event)));
  EXPECT(cudaErrorInvalidResourceHandle, cudaEventQuery(reinterpret_cast<cudaEvent_t>(&onStack)));
  OK(cudaStreamDestroy(stream));
  EXPECT(cudaErrorInvalidResourceHandle, cudaStreamDestroy(stream));
  store<<<1, 1, 0, stream>>>(nullptr);
  EXPECT(cudaErrorInvalidResourceHandle, cudaGetLastError());
  OK(cudaDeviceReset());
  EXPECT(cudaErrorInvalidResourceHandle, cudaEventRecord(event));
  EXPECT(cudaErrorInvalidValue,
         cudaMemcpy2D(zeroed(), SIZE_MAX / 2, &onStack, 4, 4, 5, cudaMemcpyDefault));
}

SCENARIO(unsupportedFunction) {
  for (int i = 0; i < 3; ++i) {
    EXPECT(cudaErrorNotSupported, cudaDeviceGetNvSciSyncAttributes(nullptr, 0, 0));
    EXPECT(cudaErrorNotSupported, cudaGetLastError());
  }
}

SCENARIO(noRoomForAThread) {
  int calls = 0;
  const cudaHostFn_t count = [](void* counter) { ++*static_cast<int*>(counter); };
  pthread_attr_t usual, vast;
  OK(cudaFree(nullptr));
  OK(pthread_getattr_default_np(&usual));
  OK(pthread_attr_init(&vast));
  OK(pthread_attr_setstacksize(&vast, size_t{1} << 47));
  OK(pthread_setattr_default_np(&vast));
  EXPECT(cudaErrorMemoryAllocation, cudaLaunchHostFunc(nullptr, count, &calls));
  OK(pthread_setattr_default_np(&usual));
  OK(cudaLaunchHostFunc(nullptr, count, &calls));
  OK(cudaDeviceSynchronize());
  EXPECT(1, calls);
}

__global__ void waitFor(volatile int* flag) {
  while (*flag == 0) continue;
}

SCENARIO(faultEndsOtherStreams) {
  cudaStream_t waiting, faulting;
  int* flag = zeroed();
  OK(cudaStreamCreate(&waiting));
  OK(cudaStreamCreate(&faulting));
  waitFor<<<1, 1, 0, waiting>>>(flag);
  store<<<1, 1, 0, faulting>>>(nullptr);
  EXPECT(cudaErrorIllegalAddress, cudaDeviceSynchronize());
}
