// What a workload's file includes; ../README.md shows how one is laid out. Every workload pays for
// what this header includes three times over in nvcc, so it uses no containers.
#pragma once

#include <cmath>
#include <cstring>
#include <type_traits>

#include "tests/suites/harness/device.h"

// The benchmark has other definitions of these, for OpenCL and for plain C++.
#ifdef __CUDACC__
#define LAUNCH(kernel, grid, block, ...) kernel<<<grid, block>>>(__VA_ARGS__)
#define SET_CONSTANT(symbol, values) cudaMemcpyToSymbol(symbol, values, sizeof(symbol))
#ifdef __CUDA_ARCH__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED
#endif
#endif

namespace ocelot::workloads {

/// An array that exists twice: for the reference, and for the kernels. The harness owns both.
template <typename T>
struct Array {
  T* host;
  T* device;
  int count;

  size_t bytes() const { return count * sizeof(T); }
};

/// The least that the algorithm needs, for the benchmark's share of the machine's peak.
struct Work {
  /// Arithmetic operations. A multiply-add is two, and a library function one.
  double operations = 0;
  /// Of memory read and written.
  double bytes = 0;
};

/// A reference to a lambda that takes and returns nothing.
class Action {
 public:
  template <typename Lambda>
  Action(const Lambda& lambda)
      : lambda_(&lambda), call_([](const void* it) { (*static_cast<const Lambda*>(it))(); }) {}

  void operator()() const { call_(lambda_); }

 private:
  const void* lambda_;
  void (*call_)(const void*);
};

/// Gives a workload its arrays and its random numbers, runs it, and judges it.
class Harness {
 public:
  virtual ~Harness() = default;

  /// A number in [low, high). The sequence is the same in every run.
  virtual double uniform(double low, double high) = 0;

  /// Zeros. What the host's side holds when run() is called goes to the device.
  template <typename T>
  Array<T> input(int count) {
    return make<T>(count, Start::Uploaded, {});
  }

  /// An input of numbers in [low, high).
  template <typename T>
  Array<T> random(int count, double low, double high) {
    const Array<T> array = input<T>(count);
    for (int i = 0; i < count; ++i) array.host[i] = static_cast<T>(uniform(low, high));
    return array;
  }

  /// Uninitialised, and not compared.
  template <typename T>
  Array<T> scratch(int count) {
    return make<T>(count, Start::Undefined, {});
  }

  /// An array of which both sides must write every element. They may differ by `tolerance` times
  /// the largest magnitude in the reference.
  template <typename T>
  Array<T> output(int count, double tolerance = 0) {
    return make<T>(count, Start::Poisoned, {elementOf<T>, tolerance});
  }

  /// An input that is written in part, and then compared like an output.
  template <typename T>
  Array<T> inputOutput(int count, double tolerance = 0) {
    return make<T>(count, Start::Uploaded, {elementOf<T>, tolerance});
  }

  /// See device::makeTexture.
  virtual device::Texture texture(const float* texels, int width, int height) = 0;

  /// Runs both and compares the outputs. The benchmark repeats them, so they must give the same
  /// outputs each time.
  virtual void run(Work work, Action kernels, Action reference) = 0;

 protected:
  enum class Start { Uploaded, Poisoned, Undefined };

  struct Comparison {
    /// Null if the array is not compared.
    double (*element)(const void* array, size_t index) = nullptr;
    double tolerance = 0;
  };

  struct Sides {
    void* host;
    void* device;
  };

  virtual Sides allocate(int count, size_t elementBytes, Start start, Comparison comparison) = 0;

 private:
  template <typename T>
  static double elementOf(const void* array, size_t index) {
    // Half precision converts to float only.
    using Number = std::conditional_t<std::is_arithmetic_v<T>, double, float>;
    return static_cast<Number>(static_cast<const T*>(array)[index]);
  }

  template <typename T>
  Array<T> make(int count, Start start, Comparison comparison) {
    const Sides sides = allocate(count, sizeof(T), start, comparison);
    return {static_cast<T*>(sides.host), static_cast<T*>(sides.device), count};
  }
};

/// Each program defines this. It makes input of which the work is about proportional to `size`,
/// and calls Harness::run once. Size 1 is tiny, but still needs every barrier.
void workload(Harness& harness, double size);

/// `count` rounded up to a multiple of `unit`. Throws if that does not fit an int.
int multipleOf(int unit, double count);

/// The product of an array's extents. Throws if it does not fit an int.
inline int elements(double x, double y, double z = 1) { return multipleOf(1, x * y * z); }

inline int blocksFor(int threads, int block) { return (threads + block - 1) / block; }

}  // namespace ocelot::workloads
