// Where ptxas fuses a multiplication and an addition: ordinary floating-point code, then one PTX
// sequence for each rule. Every input makes the fused and the unfused result differ often.
// nvcc: -arch=sm_90 -std=c++17
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "common.h"

constexpr unsigned kThreads = 128;
constexpr unsigned kInputs = 8;
constexpr unsigned kOutputs = 4;

template <class T>
struct Lane {
  const T* in;
  T* out;
  __device__ T operator[](unsigned i) const { return in[i * kThreads + threadIdx.x]; }
  __device__ void put(unsigned i, T value) const { out[i * kThreads + threadIdx.x] = value; }
};

// Values in [0.5, 1.5) with every bit of the significand in use.
double input(unsigned i) { return 0.5 + (mix(i) + mix(~i) / 4294967296.0) / 4294967296.0; }

template <class T>
void run(const char* label, void (*kernel)(Lane<T>, int)) {
  Buffer<T> in(generate(kInputs * kThreads, [](unsigned i) { return T(input(i)); }));
  Buffer<T> out(kOutputs * kThreads);
  kernel<<<1, kThreads>>>({in, out}, 3);
  auto values = out.host();
  printf("%s:", label);
  for (unsigned i = 0; i < kOutputs; ++i) {
    printf(" %08x", checksum(&values[i * kThreads], kThreads * sizeof(T)));
  }
  printf("\n");
}

template <class T>
__global__ void cross_product(Lane<T> v, int) {
  T ax = v[0], ay = v[1], az = v[2], bx = v[3], by = v[4], bz = v[5];
  v.put(0, ay * bz - az * by);
  v.put(1, az * bx - ax * bz);
  v.put(2, ax * by - ay * bx);
  v.put(3, ax * bx + ay * by + az * bz);
}

template <class T>
__global__ void butterfly(Lane<T> v, int) {
  T xr = v[0], xi = v[1], yr = v[2], yi = v[3], wr = v[4], wi = v[5];
  T tr = yr * wr - yi * wi, ti = yr * wi + yi * wr;
  v.put(0, xr + tr), v.put(1, xi + ti), v.put(2, xr - tr), v.put(3, xi - ti);
}

template <class T>
__global__ void sum_and_difference(Lane<T> v, int) {
  T p = v[0] * v[1], q = v[2] * v[3], r = v[4] * v[5], s = v[6];
  v.put(0, p + q), v.put(1, p - q), v.put(2, s - r), v.put(3, r - v[7]);
}

template <class T>
__global__ void quadratic(Lane<T> v, int) {
  T a = v[0], b = 4 + v[1], c = v[2];
  T discriminant = b * b - 4 * a * c;
  v.put(0, discriminant);
  T root = (sqrt(discriminant) - b) / (2 * a);
  v.put(1, root);
  v.put(2, (a * root + b) * root + c);
  v.put(3, a * c - b / v[3]);
}

template <class T>
__global__ void escape_time(Lane<T> v, int n) {
  T cr = v[0] - 1, ci = v[1] - 1, x = cr, y = ci;
  int turns = 0;
  for (; turns < 10 * n && x * x + y * y < 4; ++turns) {
    T next = x * x - y * y + cr;
    y = 2 * x * y + ci;
    x = next;
  }
  v.put(0, x), v.put(1, y), v.put(2, turns);
}

template <class T>
__global__ void elimination(Lane<T> v, int n) {
  T left = v[0], mean = 0, squares = 0;
  for (int i = 1; i <= 2 * n; ++i) {
    left -= v[i] * v[i + 1];
    mean += v[i] * T(0.1);
    squares += v[i] * v[i];
  }
  v.put(0, left), v.put(1, squares * T(0.1) - mean * mean);
  v.put(2, left > 0 ? left * mean - squares : squares - T(1.7) * mean);
}

template <class T>
__global__ void narrow(Lane<T> v, int) {
  T a = v[0], b = v[1], c = v[2], d = v[3], e = v[4];
  v.put(0, a * b + c), v.put(1, c - a * d), v.put(2, a * e - b * d), v.put(3, -(c * d) + e);
}

// A sequence reads a to e, may use t, u, v and w, and writes x, y and z, which start as 0. The
// predicate `odd` holds in every other thread, and `out` is the address of the fourth result.
#define SEQUENCE(name, code)                                                                 \
  __global__ void name(Lane<float> v, int) {                                                 \
    float x, y, z;                                                                           \
    asm volatile(                                                                            \
        "{ .reg .f32 a, b, c, d, e, t, u, v, w, x, y, z; .reg .pred odd; .reg .b32 i;\n"     \
        ".reg .b64 out; mov.b32 i, %8; setp.ne.u32 odd, i, 0; cvta.to.global.u64 out, %9;\n" \
        "mov.f32 a, %3; mov.f32 b, %4; mov.f32 c, %5; mov.f32 d, %6; mov.f32 e, %7;\n"       \
        "mov.f32 x, 0f00000000; mov.f32 y, x; mov.f32 z, x;\n" code                          \
        "\nmov.f32 %0, x; mov.f32 %1, y; mov.f32 %2, z; }"                                   \
        : "=f"(x), "=f"(y), "=f"(z)                                                          \
        : "f"(v[0]), "f"(v[1]), "f"(v[2]), "f"(v[3]), "f"(v[4]), "r"(threadIdx.x % 2),       \
          "l"(v.out + 3 * kThreads + threadIdx.x)                                            \
        : "memory");                                                                         \
    v.put(0, x), v.put(1, y), v.put(2, z);                                                   \
  }

#define T_AB "mul.f32 t, a, b; "
#define U_CD "mul.f32 u, c, d; "
#define X_TC " add.f32 x, t, c; "

// clang-format off
#define SEQUENCES(X) \
  X(plain, T_AB X_TC) \
  X(rounded_multiply, "mul.rn.f32 t, a, b;" X_TC) \
  X(rounded_add, T_AB "add.rn.f32 x, t, c;") \
  X(three_additions, T_AB X_TC "sub.f32 y, d, t; sub.f32 z, t, e;") \
  X(product_also_stored, T_AB X_TC "mov.f32 y, t;") \
  X(product_also_multiplied, T_AB X_TC "mul.f32 y, t, d;") \
  X(product_also_added_to_itself, T_AB X_TC "add.f32 y, t, t;") \
  X(left_product_wins, T_AB U_CD "sub.f32 x, u, t;") \
  X(right_product_if_left_is_stored, T_AB U_CD "sub.f32 x, t, u; mov.f32 y, t;") \
  X(single_use_goes_first, T_AB U_CD "add.f32 x, t, e; sub.f32 y, t, u;") \
  X(fewer_uses_win, T_AB U_CD "sub.f32 x, t, u; sub.f32 y, e, u; sub.f32 z, t, e;" \
                    "sub.f32 w, t, a; st.global.f32 [out], w;") \
  X(fused_until_it_is_an_addend, T_AB U_CD "sub.f32 x, t, e; sub.f32 y, u, t; sub.f32 z, e, u;") \
  X(through_copy_and_negation, T_AB "mov.b32 i, t; mov.b32 u, i; neg.f32 v, u; add.f32 x, v, c;") \
  X(through_minus_one, T_AB "mul.f32 u, t, 0fBF800000; add.f32 x, u, c;") \
  X(not_through_absolute_value, T_AB "abs.f32 u, t; add.f32 x, u, c;") \
  X(factor_overwritten, "mul.f32 a, a, b; mov.f32 b, d; sub.f32 x, a, c; mov.f32 y, b;") \
  X(constant_factors, "mul.f32 t, 0f3F8CCCCD, 0f3F99999A; sub.f32 x, t, c;") \
  X(both_flush, "mul.ftz.f32 t, a, b; sub.ftz.f32 x, t, c;") \
  X(one_flushes, "mul.ftz.f32 t, a, b; sub.f32 x, t, c;" U_CD "sub.ftz.f32 y, u, e;") \
  X(saturation, T_AB "sub.sat.f32 x, t, c; mul.sat.f32 u, c, d; sub.f32 y, u, e;") \
  X(guarded_add, T_AB "@odd add.f32 x, t, c;") \
  X(guarded_multiply, "mov.f32 t, d; @odd " T_AB X_TC) \
  X(across_jump, T_AB "bra L; L:" X_TC) \
  X(across_branch, T_AB "@odd bra L; st.global.f32 [out], d; L:" X_TC) \
  X(into_branch, T_AB "@odd bra L;" X_TC "L:") \
  X(across_guarded_store, T_AB "@odd st.global.f32 [out], d;" X_TC) \
  X(across_barrier, T_AB "bar.sync 0;" X_TC) \
  X(across_fence, T_AB "membar.gl;" X_TC) \
  X(across_division, T_AB "div.rn.f32 y, d, e;" X_TC) \
  X(across_square_root, T_AB "sqrt.rn.f32 y, d;" X_TC) \
  X(across_signed_division, T_AB "mov.b32 i, d; div.s32 i, i, 7; cvt.rn.f32.s32 y, i;" X_TC) \
  X(across_unsigned_division, T_AB "mov.b32 i, d; div.u32 i, i, 7; cvt.rn.f32.s32 y, i;" X_TC)
// clang-format on

SEQUENCES(SEQUENCE)

template <class T>
void run_ordinary(const char* type) {
  printf("# %s\n", type);
  run<T>("cross_product", cross_product);
  run<T>("butterfly", butterfly);
  run<T>("sum_and_difference", sum_and_difference);
  run<T>("quadratic", quadratic);
  run<T>("escape_time", escape_time);
  run<T>("elimination", elimination);
}

int main() {
  run_ordinary<float>("float");
  run_ordinary<double>("double");
  printf("# 16 bits\n");
  run<half>("half", narrow);
  run<nv_bfloat16>("bfloat16", narrow);
  printf("# sequences\n");
#define RUN(name, code) run<float>(#name, name);
  SEQUENCES(RUN)
}
