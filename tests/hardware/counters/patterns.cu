// One warp makes one access in each launch. The lanes and their addresses go through regular and
// random patterns, for every width and for the instructions that reach memory in other ways.
//
//   patterns [SEED]    prints what each launch does
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>

constexpr unsigned kBytes = 16384;

struct Pattern {
  uint32_t lanes;
  /// Never the result of a load, which the compiler cannot know.
  uint32_t never;
  uint32_t offsets[32];
};

enum Access {
  GlobalLoad,
  GlobalStore,
  SharedLoad,
  SharedStore,
  GenericLoad,
  AsyncCopy,
  MatrixLoad,
  Atomics
};

template <int Width>
struct alignas(Width) Value {
  uint32_t words[Width / 4];
  __device__ uint32_t fold() const {
    uint32_t all = 0;
    for (const uint32_t word : words) all ^= word;
    return all;
  }
};
template <>
struct Value<1> {
  uint8_t byte;
  __device__ uint32_t fold() const { return byte * 0x01010101U; }
};

template <int Width>
__device__ void storeShared(uint32_t address, uint32_t v) {
  if (Width == 1) asm volatile("st.volatile.shared.u8 [%0], %1;" ::"r"(address), "r"(v));
  if (Width == 4) asm volatile("st.volatile.shared.u32 [%0], %1;" ::"r"(address), "r"(v));
  if (Width == 8) asm volatile("st.volatile.shared.v2.u32 [%0], {%1, %1};" ::"r"(address), "r"(v));
  if (Width == 16) {
    asm volatile("st.volatile.shared.v4.u32 [%0], {%1, %1, %1, %1};" ::"r"(address), "r"(v));
  }
}

/// One matrix for each four bytes of `Width`.
template <int Width>
__device__ uint32_t loadMatrices(uint32_t address) {
  uint32_t a = 0, b = 0, c = 0, d = 0;
  if (Width == 4) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(a) : "r"(address));
  } else if (Width == 8) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
                 : "=r"(a), "=r"(b)
                 : "r"(address));
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "r"(address));
  }
  return a ^ b ^ c ^ d;
}

template <Access Kind, int Width>
__global__ void touch(const __grid_constant__ Pattern pattern, char* global) {
  __shared__ __align__(128) char shared[kBytes];
  const unsigned lane = threadIdx.x;
  if (Kind != MatrixLoad && (pattern.lanes >> lane & 1) == 0) return;
  const uint32_t offset = pattern.offsets[lane];
  const uint32_t inShared = __cvta_generic_to_shared(shared + offset);
  asm volatile("" ::"r"(inShared) : "memory");
  uint32_t result = 0;
  if constexpr (Kind == GlobalLoad) {
    const Value<Width> value = *reinterpret_cast<const Value<Width>*>(global + offset);
    result = value.fold();
  } else if constexpr (Kind == GlobalStore) {
    *reinterpret_cast<Value<Width>*>(global + offset) = {};
  } else if constexpr (Kind == SharedLoad) {
    const Value<Width> value = *reinterpret_cast<const Value<Width>*>(shared + offset);
    result = value.fold();
  } else if constexpr (Kind == SharedStore) {
    storeShared<Width>(inShared, lane);
  } else if constexpr (Kind == GenericLoad) {
    const char* base = (offset / 64 + pattern.never) % 3 == 0 ? global : shared;
    const Value<Width> value = *reinterpret_cast<const Value<Width>*>(base + offset);
    result = value.fold();
  } else if constexpr (Kind == AsyncCopy) {
    const uint32_t to = __cvta_generic_to_shared(shared + lane * Width);
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to),
                 "l"(__cvta_generic_to_global(global + offset)), "n"(Width));
    asm volatile("cp.async.wait_all;");
  } else if constexpr (Kind == MatrixLoad) {
    result = loadMatrices<Width>(inShared);
  } else {
    result = atomicAdd(reinterpret_cast<uint32_t*>(global + offset), 0) ^
             atomicAdd(reinterpret_cast<uint32_t*>(shared + offset), 0);
  }
  if (result == pattern.never) __trap();
}

std::mt19937 random32;
char* buffer;

/// The element that a lane accesses. From 14 on, the patterns are random.
uint32_t elementOf(int shape, uint32_t lane, const uint32_t* drawn) {
  const uint32_t regular[] = {lane,      0,        lane / 2,  lane / 4,   lane % 2,
                              lane % 4,  lane % 8, lane % 16, lane & ~2U, lane * 2,
                              lane * 32, lane + 1, 31 - lane, lane / 16};
  if (shape < 14) return regular[shape];
  const uint32_t shared[] = {0, 1, 2, 3, lane < 16 ? 1U : 2U, lane < 16 ? 1U : 0U, 0, 16};
  return drawn[lane & ~shared[shape % 8]];
}

uint32_t drawLanes() {
  const uint32_t a = random32(), b = random32(), c = random32();
  const uint32_t masks[] = {~0U,        ~0U,        0xffff,     0xff, 0xff000000, 0x00ff00ff,
                            0x55555555, 0x33333333, 0x00ffffff, a,    a & b,      a & b & c,
                            1,          0x00010001, 0x1fff,     ~0U};
  return masks[random32() % 16] ?: 1;
}

template <Access Kind, int Width>
void sweep(const char* name, int firstShape, int launches) {
  for (int shape = firstShape; shape < firstShape + launches; ++shape) {
    const uint32_t ranges[] = {2, 8, 32, 1024};
    const uint32_t range = ranges[random32() % 4];
    uint32_t drawn[32];
    for (uint32_t& element : drawn) element = random32() % range;
    // After the regular shapes with all lanes come the same with some, and then the random ones.
    Pattern pattern{.lanes = shape < 14 ? ~0U : drawLanes(), .never = 0x9e3779b9};
    std::printf("%s %d %08x", name, Width, pattern.lanes);
    for (uint32_t lane = 0; lane < 32; ++lane) {
      const uint32_t element = elementOf(shape < 14 ? shape : shape - 14, lane, drawn);
      pattern.offsets[lane] = element * (Kind == MatrixLoad ? 16 : Width);
      std::printf(" %u", pattern.offsets[lane]);
    }
    std::printf("\n");
    touch<Kind, Width><<<1, 32>>>(pattern, buffer);
  }
}

template <Access Kind>
void sweepWidths(const char* name, int narrow, int wide) {
  sweep<Kind, 1>(name, 22, narrow);
  sweep<Kind, 4>(name, 22, narrow);
  sweep<Kind, 8>(name, 0, wide);
  sweep<Kind, 16>(name, 0, wide);
}

int main(int count, char** arguments) {
  random32.seed(count > 1 ? std::atoi(arguments[1]) : 1);
  cudaMalloc(&buffer, kBytes);
  cudaMemset(buffer, 0, kBytes);
  sweepWidths<GlobalLoad>("global_load", 16, 44);
  sweepWidths<GlobalStore>("global_store", 16, 44);
  sweepWidths<SharedLoad>("shared_load", 16, 100);
  sweepWidths<SharedStore>("shared_store", 16, 68);
  sweep<GenericLoad, 4>("generic_load", 20, 16);
  sweep<AsyncCopy, 4>("async_copy", 20, 12);
  sweep<AsyncCopy, 16>("async_copy", 8, 28);
  sweep<MatrixLoad, 4>("matrix_load", 6, 8);
  sweep<MatrixLoad, 8>("matrix_load", 0, 14);
  sweep<MatrixLoad, 16>("matrix_load", 0, 36);
  sweep<Atomics, 4>("atomics", 8, 4);
  return cudaDeviceSynchronize();
}
