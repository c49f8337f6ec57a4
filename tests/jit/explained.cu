// Kernels for check_explain, which finds their lines by the words in the comments.

__global__ void mixed(const float* in, const int* index, float* out) {
  __shared__ float tile[64];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = in[i];        // contiguous
  sum += in[blockIdx.x];    // uniform
  sum += in[2 * i];         // strided
  sum += in[index[i]];      // gathered
  tile[threadIdx.x] = sum;  // contiguous
  __syncthreads();          // barrier
  out[i] = tile[0];
}

__global__ void shuffling(double* data) {
  const double next = __shfl_down_sync(~0U, data[threadIdx.x], 1);  // shuffle
  data[threadIdx.x] = __fma_rz(next, next, next);                   // calls out
}

int main() {
  void* memory = nullptr;
  cudaMalloc(&memory, 4096);
  cudaMemset(memory, 0, 4096);
  auto* floats = static_cast<float*>(memory);
  mixed<<<2, 64>>>(floats, static_cast<int*>(memory), floats + 512);
  mixed<<<2, 64>>>(floats, static_cast<int*>(memory), floats + 512);
  shuffling<<<1, 32>>>(static_cast<double*>(memory));
  return cudaDeviceSynchronize();
}
