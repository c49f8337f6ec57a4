// With helper.cu, a program of two separately compiled modules.

__device__ int twice(int value);

template <typename T>
__global__ void doubling(T* data) {
  data[threadIdx.x] = twice(data[threadIdx.x]);
}

template __global__ void doubling(int*);
template __global__ void doubling(float*);

int main() { return 0; }
