// Launches for capture, replay and verification. Each argument names a scenario; `sound` stands for
// those that every device must run alike. Each checks its own result.

#include <cooperative_groups.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>

#define EXPECT(condition)                                          \
  do {                                                             \
    if (!(condition)) {                                            \
      std::printf("line %d: %s is false\n", __LINE__, #condition); \
      std::exit(1);                                                \
    }                                                              \
  } while (false)
#define CHECK(call) EXPECT((call) == cudaSuccess)

template <typename T>
T* zeroed(size_t count = 1) {
  T* memory = nullptr;
  CHECK(cudaMalloc(&memory, count * sizeof(T)));
  CHECK(cudaMemset(memory, 0, count * sizeof(T)));
  return memory;
}

template <typename T>
T valueAt(const T* memory) {
  T value;
  CHECK(cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDefault));
  return value;
}

struct Node {
  Node* next;
  int value;
};

__global__ void walk(Node* node, int* sum) {
  for (; node; node = node->next) *sum += node->value++;
  printf("the sum is %d\n", *sum);
}

void pointers() {
  Node head = {};
  Node* list = nullptr;
  for (int value = 1; value <= 4; ++value) {
    head = {list, value};
    list = zeroed<Node>();
    CHECK(cudaMemcpy(list, &head, sizeof head, cudaMemcpyDefault));
  }
  int* sum = zeroed<int>();
  walk<<<1, 1>>>(list, sum);
  walk<<<1, 1>>>(list, sum);
  EXPECT(valueAt(sum) == 24);
}

__constant__ int weights[4];
__device__ int counts[4] = {1, 2, 3, 4};
__device__ int* lastCount = &counts[3];
__managed__ int total;

__global__ void weigh(const int* sameWeights, int* sameCounts) {
  counts[threadIdx.x] += weights[threadIdx.x] + sameWeights[threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0) total += *lastCount + sameCounts[0];
}

void variables() {
  const int values[4] = {10, 20, 30, 40};
  CHECK(cudaMemcpyToSymbol(weights, values, sizeof values));
  int* addresses[2] = {};
  CHECK(cudaGetSymbolAddress(reinterpret_cast<void**>(&addresses[0]), weights));
  CHECK(cudaGetSymbolAddress(reinterpret_cast<void**>(&addresses[1]), counts));
  total = 100;
  weigh<<<1, 4>>>(addresses[0], addresses[1]);
  CHECK(cudaDeviceSynchronize());
  EXPECT(total == 100 + 84 + 21);
}

__global__ void gather(int* managed, const int* pinned, int* registered, const int* pooled) {
  registered[threadIdx.x] += managed[threadIdx.x] += pinned[threadIdx.x] + pooled[threadIdx.x];
}

void hostMemory() {
  constexpr size_t kBytes = 1 << 20;
  int* managed = nullptr;
  int* pinned = nullptr;
  int* pooled = nullptr;
  // As large as this, it lies among the libraries, like a GPU's memory.
  auto* registered = static_cast<int*>(std::calloc(kBytes, 1));
  CHECK(cudaMallocManaged(&managed, kBytes));
  CHECK(cudaMallocHost(&pinned, kBytes));
  CHECK(cudaHostRegister(registered, kBytes, cudaHostRegisterMapped));
  CHECK(cudaMallocAsync(&pooled, 256, nullptr));
  for (int i = 0; i < 64; ++i) managed[i] = pinned[i] = registered[i] = i;
  CHECK(cudaMemcpyAsync(pooled, pinned, 256, cudaMemcpyDefault));
  gather<<<1, 64>>>(managed, pinned, registered, pooled);
  CHECK(cudaFreeAsync(pooled, nullptr));
  CHECK(cudaDeviceSynchronize());
  EXPECT(managed[63] == 189 && registered[63] == 252);
  CHECK(cudaHostUnregister(registered));
  std::free(registered);
  CHECK(cudaFreeHost(pinned));
  CHECK(cudaFree(managed));
}

__global__ void paint(cudaSurfaceObject_t surface, const cudaTextureObject_t* linear) {
  const float texel = tex1Dfetch<float>(*linear, threadIdx.x) + 8 * threadIdx.y;
  surf2Dwrite(texel, surface, threadIdx.x * sizeof texel, threadIdx.y);
}

__global__ void sample(cudaTextureObject_t texture, float* result) {
  *result = tex2D<float>(texture, 3.0f, 2.5f);
}

void textures() {
  const float ramp[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc buffer = {cudaResourceTypeLinear};
  buffer.res.linear = {zeroed<float>(8), format, sizeof ramp};
  CHECK(cudaMemcpy(buffer.res.linear.devPtr, ramp, sizeof ramp, cudaMemcpyDefault));
  cudaResourceDesc array = {cudaResourceTypeArray};
  CHECK(cudaMallocArray(&array.res.array.array, &format, 8, 4, cudaArraySurfaceLoadStore));

  cudaTextureDesc sampler = {};
  cudaTextureObject_t gone = 0;
  cudaTextureObject_t linear = 0;
  cudaTextureObject_t filtered = 0;
  cudaSurfaceObject_t surface = 0;
  CHECK(cudaCreateTextureObject(&gone, &buffer, &sampler, nullptr));
  CHECK(cudaCreateTextureObject(&linear, &buffer, &sampler, nullptr));
  sampler.filterMode = cudaFilterModeLinear;
  CHECK(cudaCreateTextureObject(&filtered, &array, &sampler, nullptr));
  CHECK(cudaCreateSurfaceObject(&surface, &array));
  CHECK(cudaDestroyTextureObject(gone));

  auto* handle = zeroed<cudaTextureObject_t>();
  CHECK(cudaMemcpy(handle, &linear, sizeof linear, cudaMemcpyDefault));
  float* result = zeroed<float>();
  paint<<<1, dim3(8, 4)>>>(surface, handle);
  sample<<<1, 1>>>(filtered, result);
  EXPECT(valueAt(result) == 18.5f);
  CHECK(cudaDestroyTextureObject(linear));
  CHECK(cudaDestroyTextureObject(filtered));
  CHECK(cudaDestroySurfaceObject(surface));
}

__global__ void reverse(int* result, int count) {
  extern __shared__ int staged[];
  staged[count - 1 - threadIdx.x] = threadIdx.x;
  __syncthreads();
  result[threadIdx.x] = staged[count - blockDim.x + threadIdx.x];
}

__global__ void acrossGrid(int* values) {
  values[blockIdx.x] = blockIdx.x + 1;
  cooperative_groups::this_grid().sync();
  values[gridDim.x + blockIdx.x] = values[gridDim.x - 1 - blockIdx.x];
}

__global__ void acrossCluster(int* values) {
  __shared__ int own;
  const auto cluster = cooperative_groups::this_cluster();
  own = 10 + blockIdx.x;
  cluster.sync();
  values[blockIdx.x] = *cluster.map_shared_rank(&own, cluster.block_rank() ^ 1);
  cluster.sync();
}

void shapes() {
  constexpr int kSharedBytes = 64 << 10;
  int* values = zeroed<int>(32);
  CHECK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, kSharedBytes));
  reverse<<<1, 32, kSharedBytes>>>(values, kSharedBytes / sizeof(int));
  EXPECT(valueAt(values) == 31);

  void* arguments[] = {&values};
  CHECK(cudaLaunchCooperativeKernel(acrossGrid, 6, 1, arguments));
  EXPECT(valueAt(values + 6) == 6);

  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t shape = {4, 1, 0, nullptr, &cluster, 1};
  CHECK(cudaLaunchKernelEx(&shape, acrossCluster, values));
  EXPECT(valueAt(values + 2) == 13);
}

__global__ void add(int* value, int amount) { *value += amount; }

void graph() {
  int* values = zeroed<int>(2);
  cudaStream_t streams[2];
  cudaEvent_t event;
  for (cudaStream_t& stream : streams) CHECK(cudaStreamCreate(&stream));
  CHECK(cudaEventCreate(&event));
  const auto order = [&](int before, int after) {
    CHECK(cudaEventRecord(event, streams[before]));
    CHECK(cudaStreamWaitEvent(streams[after], event));
  };
  CHECK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  order(0, 1);
  add<<<1, 1, 0, streams[0]>>>(values, 1);
  add<<<1, 1, 0, streams[1]>>>(values + 1, 2);
  order(1, 0);
  cudaGraph_t captured;
  cudaGraphExec_t executable;
  CHECK(cudaStreamEndCapture(streams[0], &captured));
  CHECK(cudaGraphInstantiate(&executable, captured));
  CHECK(cudaGraphLaunch(executable, streams[0]));
  EXPECT(valueAt(values) == 1 && valueAt(values + 1) == 2);
}

__global__ void countDown(int* left, cudaGraphConditionalHandle condition) {
  cudaGraphSetConditional(condition, ++*left < 3);
}

void loop() {
  int* turns = zeroed<int>();
  cudaGraph_t outer;
  CHECK(cudaGraphCreate(&outer, 0));
  cudaGraphNodeParams node = {cudaGraphNodeTypeConditional};
  CHECK(cudaGraphConditionalHandleCreate(&node.conditional.handle, outer, 1,
                                         cudaGraphCondAssignDefault));
  node.conditional.type = cudaGraphCondTypeWhile;
  node.conditional.size = 1;
  cudaGraphNode_t added;
  CHECK(cudaGraphAddNode(&added, outer, nullptr, nullptr, 0, &node));
  void* arguments[] = {&turns, &node.conditional.handle};
  const cudaKernelNodeParams kernel = {reinterpret_cast<void*>(countDown), 1, 1, 0, arguments};
  CHECK(cudaGraphAddKernelNode(&added, node.conditional.phGraph_out[0], nullptr, 0, &kernel));
  cudaGraphExec_t executable;
  CHECK(cudaGraphInstantiate(&executable, outer));
  CHECK(cudaGraphLaunch(executable, nullptr));
  add<<<1, 1>>>(turns, 10);
  EXPECT(valueAt(turns) == 13);
}

using Step = int (*)(int);
__device__ __noinline__ int twice(int x) { return 2 * x; }
__device__ __noinline__ int negated(int x) { return -x; }
__device__ Step firstStep = twice;

__global__ void chooseStep(Step* step, bool negates) { *step = negates ? negated : twice; }
__global__ void takeSteps(const Step* step, int* value) { *value = (*step)(firstStep(21)); }

void functions() {
  Step* step = zeroed<Step>();
  int* value = zeroed<int>();
  chooseStep<<<1, 1>>>(step, true);
  takeSteps<<<1, 1>>>(step, value);
  EXPECT(valueAt(value) == -42);
}

__global__ void takeBlocks(int** blocks) { blocks[blockIdx.x] = new int(blockIdx.x + 1); }

__global__ void useBlocks(int** blocks, int* sum) {
  for (int i = 0; i < 8; ++i) *sum += (*blocks[i])++;
  delete blocks[0];
}

void heap() {
  int** blocks = zeroed<int*>(8);
  int* sum = zeroed<int>();
  takeBlocks<<<8, 1>>>(blocks);
  useBlocks<<<1, 1>>>(blocks, sum);
  EXPECT(valueAt(sum) == 36);
}

/// A replay is its device's first launch, so this stands for a device that computes otherwise.
__device__ unsigned gridNumber() {
  uint64_t number;
  asm volatile("mov.u64 %0, %%gridid;" : "=l"(number));
  return number;
}

__global__ void driftFloats(float* floats, double* doubles, float scale) {
  floats[5] = scale * (1 + gridNumber() * 0x1p-20f);
  doubles[2] = scale * (1 + gridNumber() * 0x1p-40);
}

/// With `doubles` in the same kernel, the pair of floats would pass for a double that is close.
__global__ void missFloat(float* floats, double* doubles) {
  floats[2] = gridNumber();
  floats[3] = 1;
  doubles[0] += 0.5;
}

__global__ void missInteger(int* integers, float* floats) {
  integers[7] = 1000000000 + gridNumber();
  floats[0] += 0.5f;
}

void differences() {
  int* integers = zeroed<int>(16);
  float* floats = zeroed<float>(8);
  double* doubles = zeroed<double>(4);
  add<<<1, 1>>>(integers, 1);
  driftFloats<<<1, 1>>>(floats, doubles, 1);
  missFloat<<<1, 1>>>(floats, doubles);
  missInteger<<<1, 1>>>(integers, floats);
  CHECK(cudaDeviceSynchronize());
}

void overrun() {
  add<<<1, 1>>>(zeroed<int>(4) + 4, 1);
  CHECK(cudaDeviceSynchronize());
}

void fault() {
  int* value = zeroed<int>();
  add<<<1, 1>>>(value, 1);
  add<<<1, 1>>>(value + (1 << 28), 1);
  EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

/// Says that it has begun, and waits for an answer.
__global__ void awaitFlag(volatile int* flags) {
  flags[0] = 1;
  while (flags[1] == 0) {
  }
}

volatile int* pinnedFlags() {
  int* flags = nullptr;
  CHECK(cudaMallocHost(&flags, 2 * sizeof(int)));
  flags[0] = flags[1] = 0;
  return flags;
}

void awaitValue(const volatile int& flag) {
  while (flag == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void hang() {
  int* value = zeroed<int>();
  add<<<1, 1>>>(value, 1);
  awaitFlag<<<1, 1>>>(pinnedFlags());
  CHECK(cudaDeviceSynchronize());
}

void waitForLauncher() {
  int* value = zeroed<int>();
  volatile int* flags = pinnedFlags();
  awaitFlag<<<1, 1>>>(flags);
  add<<<1, 1>>>(value, 1);
  flags[1] = 1;
  CHECK(cudaDeviceSynchronize());
  add<<<1, 1>>>(value, 1);
  EXPECT(valueAt(value) == 2);
}

void waitForThread() {
  int* value = zeroed<int>();
  volatile int* flags = pinnedFlags();
  std::thread answering([&] {
    awaitValue(flags[0]);
    flags[1] = 1;
  });
  awaitFlag<<<1, 1>>>(flags);
  answering.join();
  add<<<1, 1>>>(value, 1);
  EXPECT(valueAt(value) == 1);
}

void blockedStream() {
  int* value = zeroed<int>();
  volatile int* flags = pinnedFlags();
  CHECK(cudaLaunchHostFunc(
      nullptr, [](void* flag) { awaitValue(*static_cast<volatile int*>(flag)); },
      const_cast<int*>(flags)));
  add<<<1, 1>>>(value, 1);
  flags[0] = 1;
  EXPECT(valueAt(value) == 1);
}

void devices() {
  int count = 0;
  CHECK(cudaGetDeviceCount(&count));
  int* previous = zeroed<int>();
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties;
    CHECK(cudaSetDevice(device));
    CHECK(cudaGetDeviceProperties(&properties, device));
    int* value = zeroed<int>();
    CHECK(cudaMemcpy(value, previous, sizeof *value, cudaMemcpyDefault));
    add<<<1, 1>>>(value, 1);
    // Each device has variables of its own.
    int first = 0;
    CHECK(cudaMemcpyFromSymbol(&first, counts, sizeof first));
    CHECK(cudaMemcpyToSymbol(counts, &count, sizeof count));
    std::printf("%s: %d, %d\n", properties.name, valueAt(value), first);
    previous = value;
  }
}

int main(int argc, char** argv) {
  struct Scenario {
    std::string_view name;
    void (*run)();
    bool isSound = false;
  };
  constexpr Scenario kScenarios[] = {
      {"pointers", pointers, true},
      {"variables", variables, true},
      {"host-memory", hostMemory, true},
      {"textures", textures, true},
      {"shapes", shapes, true},
      {"graph", graph, true},
      {"functions", functions, true},
      {"loop", loop},
      {"heap", heap},
      {"differences", differences},
      {"overrun", overrun},
      {"fault", fault},
      {"hang", hang},
      {"wait-for-launcher", waitForLauncher},
      {"wait-for-thread", waitForThread},
      {"blocked-stream", blockedStream},
      {"devices", devices},
  };
  for (int i = 1; i < argc; ++i) {
    for (const Scenario& scenario : kScenarios) {
      if (scenario.name != argv[i] && !(scenario.isSound && argv[i] == std::string_view("sound"))) {
        continue;
      }
      scenario.run();
      std::printf("%s: right\n", scenario.name.data());
    }
  }
}
