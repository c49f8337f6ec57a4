// Texture and surface objects that are destroyed early or used wrongly, which a GPU does not always
// report. The argument names a case; the status is 0 if it passes.

#include <cstdio>
#include <string>

namespace {

__managed__ float result;
__managed__ volatile int released;

__global__ void hold() {
  while (released == 0) {
  }
}

__global__ void fetch(cudaTextureObject_t texture) { result = tex2D<float>(texture, 0, 0); }

__global__ void fetchAt(cudaTextureObject_t texture, int x) {
  result = tex1Dfetch<float>(texture, x);
}

__global__ void fetchWithGradients(cudaTextureObject_t texture) {
  result = tex2DGrad<float>(texture, 0, 0, {1, 0}, {0, 4});
}

__global__ void store(cudaSurfaceObject_t surface, int x) { surf2Dwrite(7.0F, surface, x, 0); }

bool endsWith(cudaError_t expected) {
  const cudaError_t status = cudaDeviceSynchronize();
  std::puts(cudaGetErrorName(status));
  return status == expected;
}

bool passes(const std::string& name) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaTextureDesc sampler = {};
  sampler.maxAnisotropy = 4;
  cudaTextureObject_t texture = 0;
  cudaSurfaceObject_t surface = 0;
  cudaMallocArray(&resource.res.array.array, &format, 4, 4, cudaArraySurfaceLoadStore);
  cudaCreateTextureObject(&texture, &resource, &sampler, nullptr);
  cudaCreateSurfaceObject(&surface, &resource);
  store<<<1, 1>>>(surface, 0);
  if (!endsWith(cudaSuccess)) return false;

  if (name == "queued") {
    hold<<<1, 1>>>();
    fetch<<<1, 1>>>(texture);
    cudaDestroyTextureObject(texture);
    released = 1;
    return endsWith(cudaSuccess) && result == 7;
  }
  if (name == "misaligned") {
    store<<<1, 1>>>(surface, 2);
    return endsWith(cudaErrorMisalignedAddress);
  }
  if (name == "anisotropic") {
    fetchWithGradients<<<1, 1>>>(texture);
    return endsWith(cudaErrorNotSupported);
  }
  if (name == "beyond") {
    cudaResourceDesc buffer = {cudaResourceTypeLinear};
    buffer.res.linear = {nullptr, format, size_t{1} << 30};
    cudaMalloc(&buffer.res.linear.devPtr, 16);
    cudaCreateTextureObject(&texture, &buffer, &sampler, nullptr);
    fetchAt<<<1, 1>>>(texture, (1 << 28) - 1);
    return endsWith(cudaErrorIllegalAddress);
  }
  if (name == "destroyed") cudaDestroyTextureObject(texture);
  if (name == "outside") store<<<1, 1>>>(surface, 16);
  fetch<<<1, 1>>>(name == "kind" ? surface : texture);
  return endsWith(cudaErrorIllegalAddress);
}

}  // namespace

int main(int count, char** arguments) { return count == 2 && passes(arguments[1]) ? 0 : 1; }
