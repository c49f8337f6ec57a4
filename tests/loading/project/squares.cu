__managed__ int total;

__global__ void addSquares() { atomicAdd(&total, threadIdx.x * threadIdx.x); }

int sumOfSquares(int count) {
  addSquares<<<1, count>>>();
  return cudaDeviceSynchronize() == cudaSuccess ? total : -1;
}
