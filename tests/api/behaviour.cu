// What a recording cannot pin: settings, several devices, load, and the end of the process.
#include <cfenv>
#include <filesystem>
#include <iterator>
#include <thread>
#include <vector>

#include "scenario.h"

__device__ int perDevice = 10;
__managed__ int everywhere = 100;

__global__ void add(int* p, int amount) { atomicAdd(p, amount); }
__global__ void addToVariables() { ++perDevice, ++everywhere; }
__global__ void sum(const int* p, int first, int last, int* out) {
  for (int i = first; i < last; ++i) *out += p[i];
}
__global__ void divide(float* p, float a, float b) { *p = a / b; }
__global__ void spin(volatile int* flag) {
  while (*flag == 0) continue;
}

SCENARIO(describe) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  std::printf("%s, %d devices\n", cudaGetErrorName(status), count);
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp p;
    OK(cudaGetDeviceProperties(&p, device));
    std::printf("%s, bus %d, %d.%d, %d multiprocessors, %zu MiB\n", p.name, p.pciBusID, p.major,
                p.minor, p.multiProcessorCount, p.totalGlobalMem >> 20);
  }
}

SCENARIO(addresses) { std::printf("%p %p\n", zeroed(10), zeroed(1 << 22)); }

SCENARIO(noThreadUntilThereIsWork) {
  const auto threads = [] {
    const std::filesystem::directory_iterator tasks("/proc/self/task");
    return std::distance(begin(tasks), end(tasks));
  };
  EXPECT(1, threads());
  EXPECT(0, peek(zeroed()));
  EXPECT(1, threads());
}

SCENARIO(manyAllocations) {
  std::vector<char*> blocks(100000);
  for (size_t i = 0; i < blocks.size(); ++i) {
    OK(cudaMalloc(&blocks[i], 1 + i % 3000));
  }
  size_t before, after, total;
  OK(cudaMemGetInfo(&before, &total));
  for (char* block : blocks) {
    OK(cudaFree(block));
  }
  OK(cudaMemGetInfo(&after, &total));
  EXPECT(true, before < after && total - after < 4096);
}

SCENARIO(slightOverrunsGoUnnoticed) {
  int* out = zeroed();
  for (const int count : {1, 1000, 1 << 19, 3 << 20}) {
    int* data = zeroed(count);
    sum<<<1, 1>>>(data, -2000, 0, out);
    sum<<<1, 1>>>(data, count, count + 2000, out);
    OK(cudaDeviceSynchronize());
  }
}

// With 64 MiB of device memory.
SCENARIO(memoryRunsOut) {
  void *first, *second;
  OK(cudaMalloc(&first, 40 << 20));
  EXPECT(cudaErrorMemoryAllocation, cudaMalloc(&second, 40 << 20));
  OK(cudaFree(first));
  cudaMemPool_t pool;
  uint64_t keepAll = UINT64_MAX;
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keepAll));
  cudaStream_t streams[2];
  OK(cudaStreamCreate(&streams[0]));
  OK(cudaStreamCreate(&streams[1]));
  for (int i = 0; i < 8; ++i) {
    OK(cudaMallocAsync(&second, 40 << 20, streams[i / 2 % 2]));
    OK(cudaMemsetAsync(second, 1, 1 << 20, streams[i / 2 % 2]));
    OK(cudaFreeAsync(second, streams[i / 2 % 2]));
  }
  OK(cudaDeviceSynchronize());
  OK(cudaMalloc(&first, 40 << 20));
}

SCENARIO(hostPointers) {
  int host = 1;
  add<<<1, 4>>>(&host, 2);
  OK(cudaDeviceSynchronize());
  EXPECT(9, host);
}

SCENARIO(blockingLaunch) {
  add<<<1, 1>>>(nullptr, 1);
  EXPECT(cudaErrorIllegalAddress, cudaGetLastError());
}

SCENARIO(hostRoundingDoesNotReachKernels) {
  float* result;
  OK(cudaMallocManaged(&result, sizeof(float)));
  std::fesetround(FE_DOWNWARD);
  divide<<<1, 1>>>(result, 1, 3);
  OK(cudaDeviceSynchronize());
  EXPECT(true, *result == 0x1.555556p-2f);
}

SCENARIO(findingDevices) {
  int device = -1;
  cudaDeviceProp wanted = {};
  OK(cudaChooseDevice(&device, &wanted));
  EXPECT(0, device);
  std::snprintf(wanted.name, sizeof wanted.name, "Ocelot emulator");
  OK(cudaChooseDevice(&device, &wanted));
  EXPECT(1, device);

  char id[32];
  OK(cudaDeviceGetPCIBusId(id, sizeof id, 0));
  OK(cudaDeviceGetByPCIBusId(&device, id));
  EXPECT(0, device);
  id[0] = 'F';
  EXPECT(cudaErrorInvalidDevice, cudaDeviceGetByPCIBusId(&device, id));
}

SCENARIO(twoDevices) {
  everywhere = 200;
  int* memory[2];
  for (const int device : {0, 1}) {
    OK(cudaSetDevice(device));
    memory[device] = zeroed();
    for (int i = 0; i <= device; ++i) addToVariables<<<1, 1>>>();
    int value = 0;
    OK(cudaMemcpyFromSymbol(&value, perDevice, sizeof value));
    EXPECT(11 + device, value);
  }
  EXPECT(203, everywhere);

  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, memory[1]));
  EXPECT(1, attributes.device);
  OK(cudaDeviceEnablePeerAccess(0, 0));
  EXPECT(cudaErrorPeerAccessAlreadyEnabled, cudaDeviceEnablePeerAccess(0, 0));
  cudaEvent_t added;
  cudaStream_t second;
  OK(cudaEventCreate(&added));
  OK(cudaStreamCreate(&second));
  add<<<4, 8, 0, second>>>(memory[0], 1);
  OK(cudaEventRecord(added, second));

  OK(cudaSetDevice(0));
  OK(cudaStreamWaitEvent(nullptr, added));
  add<<<1, 1>>>(memory[0], 10);
  OK(cudaMemcpyPeer(memory[1], 1, memory[0], 0, sizeof(int)));
  EXPECT(42, peek(memory[1]));
  EXPECT(cudaErrorInvalidResourceHandle, cudaEventRecord(added));

  add<<<1, 1>>>(nullptr, 1);
  EXPECT(cudaErrorIllegalAddress, cudaDeviceSynchronize());
  OK(cudaSetDevice(1));
  EXPECT(42, peek(memory[1]));
}

SCENARIO(sixteenThreads) {
  constexpr int kThreads = 16, kRounds = 40;
  int* total = zeroed();
  std::vector<std::thread> threads;
  for (int t = 0; t < kThreads; ++t) {
    threads.emplace_back([=] {
      for (int round = 0; round < kRounds; ++round) {
        cudaStream_t stream;
        cudaEvent_t event;
        int *own, result = 0;
        OK(cudaStreamCreateWithFlags(&stream, round % 2));
        OK(cudaEventCreate(&event));
        OK(t % 2 ? cudaMalloc(&own, 4) : cudaMallocAsync(&own, 4, stream));
        OK(cudaMemcpyAsync(own, &round, 4, cudaMemcpyHostToDevice, stream));
        add<<<3, 2, 0, stream>>>(own, t);
        OK(cudaEventRecord(event, stream));
        OK(cudaStreamDestroy(stream));
        add<<<1, 1>>>(total, 1);
        OK(cudaStreamWaitEvent(cudaStreamPerThread, event));
        OK(cudaEventDestroy(event));
        OK(cudaMemcpyAsync(&result, own, 4, cudaMemcpyDeviceToHost, cudaStreamPerThread));
        OK(t % 4 < 2 ? cudaFree(own) : cudaFreeAsync(own, cudaStreamPerThread));
        EXPECT(round + 6 * t, result);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT(kThreads * kRounds, peek(total));
}

SCENARIO(longBacklog) {
  int* total = zeroed();
  for (int i = 0; i < 50000; ++i) add<<<1, 1>>>(total, 1);
  EXPECT(50000, peek(total));
}

SCENARIO(exitWithWorkInFlight) {
  int* flag = zeroed();
  for (int i = 0; i < 100; ++i) add<<<64, 64>>>(flag, 0);
  spin<<<2, 32>>>(flag);
}

SCENARIO(exitFromAnotherThread) {
  int* flag = zeroed();
  add<<<1, 1>>>(flag, 0);
  OK(cudaDeviceSynchronize());
  spin<<<2, 32>>>(flag);
  std::thread([] {
    std::puts("passed");
    std::exit(0);
  }).join();
}

// Constructed before the first CUDA call, and so destroyed after all that CUDA sets up.
static struct Late {
  int* memory = nullptr;
  ~Late() {
    if (memory) {
      sum<<<1, 1>>>(memory, 0, 1, memory + 1);
      std::printf("the destructor reads %d\n", peek(memory + 1));
      OK(cudaFree(memory));
    }
  }
} late;

SCENARIO(staticDestructor) {
  late.memory = zeroed(2);
  add<<<1, 7>>>(late.memory, 1);
}
