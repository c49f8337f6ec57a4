// What a program built with CUDA 12's headers relies on, and CUDA 13 has differently.

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

// The exported names that the header hides.
#undef cudaGetDeviceProperties
extern "C" cudaError_t cudaGetDeviceProperties(void* properties, int device);
extern "C" cudaError_t cudaMemcpyAsync_ptsz(void*, const void*, size_t, cudaMemcpyKind,
                                            cudaStream_t);

namespace {

#define EXPECT_OK(call) EXPECT_EQ(call, cudaSuccess)

/// Bytes follow the structure that a read of CUDA 13's would refuse and a write would change.
template <typename T>
struct Fenced {
  T value = {};
  std::array<unsigned char, 128> fence;

  Fenced() { fence.fill(0xa5); }
  ~Fenced() { EXPECT_EQ(std::ranges::count(fence, 0xa5), fence.size()); }
};

int attribute(cudaDeviceAttr which) {
  int value = -1;
  EXPECT_OK(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

TEST(Runtime12, HasItsOwnVersion) {
  int version = 0;
  EXPECT_OK(cudaRuntimeGetVersion(&version));
  EXPECT_EQ(version, CUDART_VERSION);
}

TEST(Runtime12, LaysOutProperties) {
  Fenced<cudaDeviceProp> properties;
  EXPECT_OK(cudaGetDeviceProperties_v2(&properties.value, 0));
  EXPECT_EQ(properties.value.multiProcessorCount, attribute(cudaDevAttrMultiProcessorCount));
  EXPECT_EQ(properties.value.clockRate, attribute(cudaDevAttrClockRate));
  EXPECT_EQ(properties.value.clusterLaunch, 1);

  Fenced<std::array<char, 728>> older;
  EXPECT_OK(cudaGetDeviceProperties(&older.value, 0));
  EXPECT_STREQ(older.value.data(), properties.value.name);
  EXPECT_EQ(cudaGetDeviceProperties(nullptr, 0), cudaErrorInvalidValue);
}

TEST(Runtime12, DescribesPointers) {
  void* memory = nullptr;
  Fenced<cudaPointerAttributes> attributes;
  EXPECT_OK(cudaMalloc(&memory, 4));
  EXPECT_OK(cudaPointerGetAttributes(&attributes.value, memory));
  EXPECT_EQ(attributes.value.type, cudaMemoryTypeDevice);
  EXPECT_EQ(attributes.value.devicePointer, memory);
  EXPECT_EQ(cudaPointerGetAttributes(nullptr, memory), cudaErrorInvalidValue);
}

TEST(Runtime12, DescribesTexturesAndSurfaces) {
  const auto format = cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindFloat);
  Fenced<cudaResourceDesc> resource;
  EXPECT_OK(
      cudaMallocArray(&resource.value.res.array.array, &format, 8, 4, cudaArraySurfaceLoadStore));
  Fenced<cudaResourceViewDesc> view;
  view.value = {.format = cudaResViewFormatFloat1, .width = 8, .height = 4};
  const cudaTextureDesc sampler = {};
  cudaTextureObject_t texture = 0;
  cudaSurfaceObject_t surface = 0;
  EXPECT_OK(cudaCreateTextureObject(&texture, &resource.value, &sampler, &view.value));
  EXPECT_OK(cudaCreateSurfaceObject(&surface, &resource.value));

  Fenced<cudaResourceDesc> ofTexture;
  Fenced<cudaResourceDesc> ofSurface;
  Fenced<cudaResourceViewDesc> viewOfTexture;
  EXPECT_OK(cudaGetTextureObjectResourceDesc(&ofTexture.value, texture));
  EXPECT_OK(cudaGetSurfaceObjectResourceDesc(&ofSurface.value, surface));
  EXPECT_OK(cudaGetTextureObjectResourceViewDesc(&viewOfTexture.value, texture));
  EXPECT_EQ(ofTexture.value.res.array.array, resource.value.res.array.array);
  EXPECT_EQ(ofSurface.value.res.array.array, resource.value.res.array.array);
  EXPECT_EQ(viewOfTexture.value.width, 8);
}

TEST(Runtime12, NamesLocationsBothWays) {
  void* memory = nullptr;
  const auto range = [&](cudaMemRangeAttribute which) {
    int device = 99;
    EXPECT_OK(cudaStreamSynchronize(nullptr));
    EXPECT_OK(cudaMemRangeGetAttribute(&device, sizeof device, which, memory, 4096));
    return device;
  };
  EXPECT_OK(cudaMallocManaged(&memory, 4096));
  EXPECT_OK(cudaMemAdvise(memory, 4096, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
  EXPECT_OK(cudaMemPrefetchAsync(memory, 4096, cudaCpuDeviceId));
  EXPECT_EQ(range(cudaMemRangeAttributePreferredLocation), cudaCpuDeviceId);
  EXPECT_EQ(range(cudaMemRangeAttributeLastPrefetchLocation), cudaCpuDeviceId);

  const cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
  EXPECT_OK(cudaMemAdvise_v2(memory, 4096, cudaMemAdviseSetPreferredLocation, device));
  EXPECT_OK(cudaMemPrefetchAsync_v2(memory, 4096, device, 0));
  EXPECT_EQ(range(cudaMemRangeAttributePreferredLocation), 0);
  EXPECT_EQ(range(cudaMemRangeAttributeLastPrefetchLocation), 0);
}

TEST(Runtime12, CopiesInBatches) {
  int* numbers = nullptr;
  EXPECT_OK(cudaMallocHost(reinterpret_cast<void**>(&numbers), 2 * sizeof(int)));
  numbers[0] = 7;
  void* from = numbers;
  void* to = numbers + 1;
  size_t bytes = sizeof(int);
  size_t first = 0;
  size_t failed = 0;
  cudaMemcpyAttributes attributes = {.srcAccessOrder = cudaMemcpySrcAccessOrderStream};
  EXPECT_OK(cudaMemcpyBatchAsync(&to, &from, &bytes, 1, &attributes, &first, 1, &failed,
                                 cudaStreamPerThread));
  EXPECT_OK(cudaStreamSynchronize(cudaStreamPerThread));
  EXPECT_EQ(numbers[1], 7);
}

TEST(Runtime12, HasGraphsWithoutEdgeData) {
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t first = nullptr;
  cudaGraphNode_t second = nullptr;
  cudaGraphNodeParams empty = {cudaGraphNodeTypeEmpty};
  EXPECT_OK(cudaGraphCreate(&graph, 0));
  EXPECT_OK(cudaGraphAddNode(&first, graph, nullptr, 0, &empty));
  EXPECT_OK(cudaGraphAddNode(&second, graph, &first, 1, &empty));
  EXPECT_OK(cudaGraphRemoveDependencies(graph, &first, &second, 1));
  EXPECT_OK(cudaGraphAddDependencies(graph, &second, &first, 1));

  cudaGraphNode_t from = nullptr;
  cudaGraphNode_t to = nullptr;
  size_t count = 1;
  EXPECT_OK(cudaGraphGetEdges(graph, &from, &to, &count));
  EXPECT_EQ(from, second);
  EXPECT_EQ(to, first);
  EXPECT_OK(cudaGraphNodeGetDependencies(first, &to, &count));
  EXPECT_EQ(to, second);
  EXPECT_OK(cudaGraphNodeGetDependentNodes(second, &from, &count));
  EXPECT_EQ(from, first);
}

TEST(Runtime12, CapturesWithoutEdgeData) {
  cudaStreamCaptureStatus status = {};
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  const cudaGraphNode_t* last = nullptr;
  size_t count = 0;
  EXPECT_OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  EXPECT_OK(cudaStreamGetCaptureInfo(cudaStreamPerThread, &status, nullptr, &graph));
  EXPECT_EQ(status, cudaStreamCaptureStatusActive);
  EXPECT_OK(cudaGraphAddEmptyNode(&node, graph, nullptr, 0));
  EXPECT_OK(cudaStreamUpdateCaptureDependencies(cudaStreamPerThread, &node, 1));
  EXPECT_OK(
      cudaStreamGetCaptureInfo(cudaStreamPerThread, &status, nullptr, nullptr, &last, &count));
  ASSERT_EQ(count, 1);
  EXPECT_EQ(*last, node);
  EXPECT_OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
}

TEST(Runtime12, KeepsTheOldNames) {
  size_t bytes = 0;
  EXPECT_OK(cudaThreadSetLimit(cudaLimitStackSize, 4096));
  EXPECT_OK(cudaDeviceGetLimit(&bytes, cudaLimitStackSize));
  EXPECT_EQ(bytes, 4096);
  EXPECT_OK(cudaThreadSynchronize());
  EXPECT_OK(cudaThreadExit());
  EXPECT_OK(cudaThreadGetLimit(&bytes, cudaLimitStackSize));
  EXPECT_NE(bytes, 4096);
}

TEST(Runtime12, HasPerThreadVariants) {
  const int from = 7;
  int to = 0;
  EXPECT_OK(cudaMemcpyAsync_ptsz(&to, &from, sizeof to, cudaMemcpyDefault, nullptr));
  EXPECT_OK(cudaStreamSynchronize(cudaStreamPerThread));
  EXPECT_EQ(to, 7);
}

}  // namespace
