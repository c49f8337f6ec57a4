// Streams, copies, NVTX ranges, a child grid, and forks before and after the first CUDA call.
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

constexpr int kWords = 256;

__global__ void child(int* words) { ++words[threadIdx.x]; }

__global__ void parent(int* words) { child<<<1, 32>>>(words); }

template <typename T>
__global__ void scale(T* words, T factor) {
  words[threadIdx.x] *= factor;
}

template <typename Work>
void inAnotherProcess(Work work) {
  if (fork() == 0) {
    work();
    std::exit(0);
  }
  wait(nullptr);
}

int main() {
  nvtxRangePushA("whole \"run\"");
  inAnotherProcess([] {
    float* words;
    cudaMalloc(&words, kWords * sizeof(float));
    scale<<<1, 32>>>(words, 2.0F);
  });

  int host[kWords] = {};
  int* words;
  cudaMalloc(&words, 2 * sizeof host);
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  const nvtxRangeId_t overlapping = nvtxRangeStartW(L"caf\u00e9");
  cudaMemcpy(words, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemset(words + kWords, 0, sizeof host);

  const nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
  nvtxEventAttributes_t attributes = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  attributes.message.registered = nvtxDomainRegisterStringA(domain, "registered");
  nvtxDomainRangePushEx(domain, &attributes);
  nvtxRangePushA("scaling");
  for (int i = 0; i < 2; ++i) scale<<<1, kWords, 0, streams[i]>>>(words + i * kWords, 3);
  nvtxDomainRangePop(domain);
  nvtxRangePop();
  nvtxRangeEnd(overlapping);

  inAnotherProcess([] {});
  parent<<<2, 1>>>(words);
  nvtxMarkA("launched");
  return cudaMemcpy(host, words, sizeof host, cudaMemcpyDeviceToHost);
}
