// Bounds, lifetimes, undefined values and leaks. It is built with -G as well.

#include <memory>

#include "tests/checkers/cases/case.h"

namespace twenty_buffers {
__global__ void readByte(const char* buffer, int index, int* out) {
  *out += buffer[index];  // BUG
}
CASE(twenty_buffers, "memory/out-of-bounds", "") {
  std::vector<std::unique_ptr<Buffer<char>>> buffers;
  const auto sizeOf = [](int i) { return i % 4 == 0 ? 512 << i / 2 : 1 + 37 * i * i; };
  for (int i = 0; i < 20; ++i) buffers.push_back(std::make_unique<Buffer<char>>(sizeOf(i)));
  const Buffer out(1);
  for (int i = 0; i < 20; ++i) {
    for (const int index : {0, sizeOf(i) / 2, sizeOf(i) - 1})
      readByte<<<1, 1>>>(*buffers[i], index, out);
  }
  for (int i = 0; i < 20 && bug; ++i) readByte<<<1, 1>>>(*buffers[i], sizeOf(i), out);
  cudaDeviceSynchronize();
}
}  // namespace twenty_buffers

namespace pointer_in_table {
__global__ void follow(int** rows, int index) {
  rows[threadIdx.x][index] = 1;  // BUG
}
CASE(pointer_in_table, "memory/out-of-bounds", "") {
  const Buffer first(64), second(64);
  const Buffer<int*> table(1);
  int* row = first;
  cudaMemcpy(table, &row, sizeof row, cudaMemcpyHostToDevice);
  follow<<<1, 1>>>(table, bug ? static_cast<int>(second - row) : 63);
}
}  // namespace pointer_in_table

namespace stored_stray_pointer {
__global__ void shift(int* data, int** slot, long by) { *slot = data + by; }
__global__ void use(int** slot, long back) {
  (*slot)[-back] = 1;  // BUG
}
CASE(stored_stray_pointer, "memory/out-of-bounds", "") {
  const Buffer first(64), second(64);
  const Buffer<int*> slot(1);
  const long distance = static_cast<int*>(second) - first;
  shift<<<1, 1>>>(first, slot, distance);
  use<<<1, 1>>>(slot, bug ? 0 : distance);
}
}  // namespace stored_stray_pointer

namespace end_pointer_in_call {
__device__ __noinline__ int fromEnd(const int* end, int back) {
  return end[-back];  // BUG
}
__global__ void last(int* out, int back) {
  __shared__ int keys[32], values[32];
  keys[threadIdx.x] = values[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = fromEnd(threadIdx.x % 2 ? keys + 32 : values + 32, threadIdx.x % 2 ? back : 1);
}
CASE(end_pointer_in_call, "memory/out-of-bounds", "") { last<<<1, 32>>>(Buffer(32), bug ? 0 : 1); }
}  // namespace end_pointer_in_call

namespace dynamic_shared {
__global__ void fill(int* out) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = 1;  // BUG
  __syncthreads();
  out[threadIdx.x] = cells[0];
}
CASE(dynamic_shared, "memory/out-of-bounds", "") {
  fill<<<1, 16, bug ? 16 : 16 * sizeof(int)>>>(Buffer(16));
}
}  // namespace dynamic_shared

namespace device_variable {
__device__ int table[8];
__global__ void fill() {
  table[threadIdx.x] = 1;  // BUG
}
CASE(device_variable, "memory/out-of-bounds", "") { fill<<<1, bug ? 9 : 8>>>(); }
}  // namespace device_variable

namespace managed_and_pinned {
__global__ void add(int* managed, const int* pinned, int shift) {
  if (managed[threadIdx.x] == 0) managed[threadIdx.x] = pinned[threadIdx.x + shift];  // BUG
}
CASE(managed_and_pinned, "memory/out-of-bounds", "") {
  const Buffer before(1);
  int *managed, *pinned;
  cudaMallocManaged(&managed, 32 * sizeof(int));
  cudaMallocHost(&pinned, 32 * sizeof(int));
  const Buffer after(1);
  for (int i = 0; i < 32; ++i) managed[i] = 0, pinned[i] = i;
  add<<<1, 32>>>(managed, pinned, bug ? 1 : 0);
  cudaFree(managed);
  cudaFreeHost(pinned);
}
}  // namespace managed_and_pinned

namespace null_pointer {
__global__ void set(int* out) {
  out[threadIdx.x] = 1;  // BUG
}
CASE(null_pointer, "memory/invalid-access", "") {
  const Buffer out(32);
  set<<<1, 32>>>(bug ? nullptr : static_cast<int*>(out));
}
}  // namespace null_pointer

namespace reused_address {
__global__ void set(int* out) {
  out[threadIdx.x] = 1;  // BUG
}
CASE(reused_address, "memory/use-after-free", "") {
  int* old = Buffer(1 << 20);
  const Buffer fresh(1 << 20);
  set<<<1, 32>>>(bug ? old : fresh);
}
}  // namespace reused_address

namespace kernel_heap {
__global__ void scratch(int* out, bool bug) {
  volatile int* cell = static_cast<int*>(malloc(sizeof(int)));
  *cell = threadIdx.x;
  if (!bug) out[threadIdx.x] = *cell;
  free(const_cast<int*>(cell));       // BUG
  if (bug) out[threadIdx.x] = *cell;  // BUG
}
CASE(kernel_heap, "memory/use-after-free", "") { scratch<<<2, 1>>>(Buffer(1), bug); }
}  // namespace kernel_heap

namespace freed_in_another_stream {
__global__ void set(int* out) {
  out[threadIdx.x] = 1;  // BUG
}
CASE(freed_in_another_stream, "memory/use-after-free", "") {
  const Stream user, owner;
  int* data;
  cudaMallocAsync(&data, 32 * sizeof(int), user);
  owner.waitFor(user);
  set<<<1, 32, 0, user>>>(data);
  if (!bug) owner.waitFor(user);
  cudaFreeAsync(data, owner);
}
}  // namespace freed_in_another_stream

namespace fills_of_two_freed_buffers {
CASE(fills_of_two_freed_buffers, "memory/use-after-free", "") {
  const Stream user, owner;
  void *first, *second;
  cudaMallocAsync(&first, 4, user);   // BUG
  cudaMallocAsync(&second, 4, user);  // BUG
  owner.waitFor(user);
  for (void* data : {first, second}) cudaMemsetAsync(data, 0, 4, user);
  if (!bug) owner.waitFor(user);
  for (void* data : {first, second}) cudaFreeAsync(data, owner);
}
}  // namespace fills_of_two_freed_buffers

namespace allocated_in_another_stream {
__global__ void set(int* out) {
  out[threadIdx.x] = 1;  // BUG
}
CASE(allocated_in_another_stream, "memory/use-before-allocation", "") {
  const Stream user, owner;
  int* data;
  cudaMallocAsync(&data, 32 * sizeof(int), owner);
  if (!bug) user.waitFor(owner);
  set<<<1, 32, 0, user>>>(data);
  cudaDeviceSynchronize();
  cudaFree(data);
}
}  // namespace allocated_in_another_stream

namespace graph_memory {
__global__ void set(int* out) {
  out[threadIdx.x] = 1;  // BUG
}
CASE(graph_memory, "memory/use-after-free", "") {
  const Stream stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  int* data;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&data, 32 * sizeof(int), stream);
  if (!bug) set<<<1, 32, 0, stream>>>(data);
  cudaFreeAsync(data, stream);
  if (bug) set<<<1, 32, 0, stream>>>(data);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  for (int i = 0; i < 2; ++i) cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
}
}  // namespace graph_memory

namespace host_access {
__global__ void set(int* out) { *out = 7; }
CASE(host_access, "memory/host-access", "") {
  const Buffer data(1);
  int copy = 0;
  set<<<1, 1>>>(data);
  cudaMemcpy(&copy, data, sizeof copy, cudaMemcpyDeviceToHost);
  const volatile int* result = bug ? data : &copy;
  if (*result != 7) std::abort();  // BUG
}
}  // namespace host_access

namespace half_written_buffer {
__global__ void produce(int* data) { data[threadIdx.x] = threadIdx.x; }
__global__ void count(const int* data, int* out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = data[threadIdx.x];  // BUG
  __syncthreads();
  if (tile[63 - threadIdx.x] > 5) atomicAdd(out, 1);  // BUG
}
CASE(half_written_buffer, "init/branch", "") {
  const Buffer data(64, Start::Undefined);  // BUG
  produce<<<1, bug ? 32 : 64>>>(data);
  count<<<1, 64>>>(data, Buffer(1));
}
}  // namespace half_written_buffer

namespace value_of_one_lane {
__global__ void broadcast(const int* unset, int* out, int source) {
  int value = unset[threadIdx.x];  // BUG
  if (threadIdx.x % 32 == 0) value = threadIdx.x / 32;
  if (__shfl_sync(~0U, value, source) != threadIdx.x / 32) out[threadIdx.x] = 1;  // BUG
}
CASE(value_of_one_lane, "init/branch", "") {
  broadcast<<<1, 64>>>(Buffer(64, Start::Undefined), Buffer(64), bug ? 1 : 0);
}
}  // namespace value_of_one_lane

namespace copied_index {
__device__ __noinline__ int twice(int value) { return 2 * value; }
__global__ void gather(const int* indices, int* out) {
  const int index = __shfl_xor_sync(~0U, indices[threadIdx.x], 1);
  atomicAdd(&out[twice(index) % 64], 1);  // BUG
}
CASE(copied_index, "init/address", "") {
  const Buffer source(32, Start::Undefined), indices(32);
  cudaMemset(source, 0, (bug ? 31 : 32) * sizeof(int));
  cudaMemcpy(indices, source, 32 * sizeof(int), cudaMemcpyDeviceToDevice);
  gather<<<1, 32>>>(indices, Buffer(64));
}
}  // namespace copied_index

namespace partly_defined_word {
struct alignas(4) Cell {
  unsigned char key, unused[2];
  unsigned char low : 4, high : 4;
};
__global__ void fill(Cell* cells) {
  cells[threadIdx.x].key = threadIdx.x;
  cells[threadIdx.x].low = 3;
}
__global__ void test(const unsigned* words, unsigned mask, int* out) {
  if ((words[threadIdx.x] & mask) >> 1 == 2) atomicAdd(out, 1);  // BUG
}
CASE(partly_defined_word, "init/branch", "") {
  const Buffer<unsigned> words(32, Start::Undefined);
  fill<<<1, 32>>>(reinterpret_cast<Cell*>(static_cast<unsigned*>(words)));
  test<<<1, 32>>>(words, bug ? 0xffff : 0x0f0000ff, Buffer(1));
}
}  // namespace partly_defined_word

namespace unset_variable {
__global__ void choose(int* out, int known) {
  int limit;
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; @p mov.s32 %0, 5; }"
               : "=r"(limit)
               : "r"(known));
  if (threadIdx.x < limit) atomicAdd(out, 1);  // BUG
}
CASE(unset_variable, "init/branch", "") { choose<<<1, 32>>>(Buffer(1), !bug); }
}  // namespace unset_variable

namespace texture_of_undefined {
__global__ void look(cudaTextureObject_t texture, int* out) {
  if (tex1Dfetch<int>(texture, threadIdx.x) > 0) atomicAdd(out, 1);  // BUG
}
CASE(texture_of_undefined, "init/branch", "") {
  const Buffer texels(32, bug ? Start::Undefined : Start::Zeros);
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {texels, cudaCreateChannelDesc<int>(), 32 * sizeof(int)};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  look<<<1, 32>>>(texture, Buffer(1));
  cudaDestroyTextureObject(texture);
}
}  // namespace texture_of_undefined

namespace kernel_heap_leak {
__global__ void scratch(void** out, bool bug) {
  *out = malloc(16);  // BUG
  if (!bug) free(*out);
}
CASE(kernel_heap_leak, "leak/allocation", "") { scratch<<<1, 1>>>(Buffer<void*>(1), bug); }
}  // namespace kernel_heap_leak

namespace leak_before_reset {
CASE(leak_before_reset, "leak/allocation", "") {
  void* pinned;
  cudaMallocHost(&pinned, 64);  // BUG
  if (!bug) cudaFreeHost(pinned);
  cudaDeviceReset();
}
}  // namespace leak_before_reset

namespace freed_by_static_destructor {
CASE(freed_by_static_destructor, "leak/allocation", "") {
  static auto buffer = std::make_unique<Buffer<>>(16);  // BUG
  [[maybe_unused]] static Buffer<>* volatile neverFreed;
  if (bug) neverFreed = buffer.release();
}
}  // namespace freed_by_static_destructor
