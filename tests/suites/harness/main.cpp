#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "tests/suites/harness/workload.h"

namespace ocelot::workloads {
namespace {

constexpr const char* kUsage = R"(usage: %s [SIZE] [--time kernels|reference]

Runs the kernels and the plain C++ reference, and compares their outputs. The work is about
proportional to SIZE, which is at least 1, the default.

--time is for the benchmark. It prints the operations and bytes of one run; then, for each line of
input, runs that side and prints the wall and CPU seconds; and last a checksum of the reference.
)";

constexpr const char* kTooLarge = "SIZE is too large for 32-bit indices";

enum class Timed { Nothing, Kernels, Reference };

struct Options {
  double size = 1;
  Timed timed = Timed::Nothing;
};

void printTimeOf(Action action) {
  const std::clock_t cpuStart = std::clock();
  const auto start = std::chrono::steady_clock::now();
  action();
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  const double cpu = static_cast<double>(std::clock() - cpuStart) / CLOCKS_PER_SEC;
  std::printf("%.9f %.9f\n", wall.count(), cpu);
}

void timeOnRequest(Work work, Action action) {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  std::printf("%.0f %.0f\n", work.operations, work.bytes);
  for (int letter = std::getchar(); letter != EOF; letter = std::getchar()) {
    if (letter == '\n') printTimeOf(action);
  }
}

class Runner final : public Harness {
 public:
  explicit Runner(Timed timed) : timed_(timed) {
    if (usesDevice()) device::open();
  }

  double uniform(double low, double high) override {
    // The standard fixes what an engine gives, but not what its distributions do.
    return low + (high - low) * static_cast<double>(engine_()) * 0x1p-32;
  }

  device::Texture texture(const float* texels, int width, int height) override {
    return usesDevice() ? textures_.emplace_back(device::makeTexture(texels, width, height)) : 0;
  }

  void run(Work work, Action kernels, Action reference) override {
    if (timed_ == Timed::Reference) {
      timeOnRequest(work, reference);
    } else {
      runKernels(work, kernels);
      reference();
      compareOutputs();
      releaseDevice();
    }
    if (timed_ != Timed::Nothing) std::printf("%.17g\n", checksum());
  }

 private:
  /// Both sides start on a cache line, as a device's allocations do.
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  struct Buffer {
    std::vector<Line> host;
    void* device;
    size_t count;
    size_t bytes;
    Start start;
    Comparison comparison;

    double expected(size_t index) const { return comparison.element(host.data(), index); }
  };

  bool usesDevice() const { return timed_ != Timed::Reference; }

  Sides allocate(int count, size_t elementBytes, Start start, Comparison comparison) override {
    if (count <= 0) throw std::runtime_error(kTooLarge);
    const size_t bytes = count * elementBytes;
    std::vector<Line> host((bytes + sizeof(Line) - 1) / sizeof(Line));
    // A NaN, or -1, so that an element that is never written does not pass.
    if (start == Start::Poisoned) std::memset(host.data(), 0xff, bytes);
    const Sides sides = {host.data(), usesDevice() ? device::allocate(bytes) : nullptr};
    buffers_.push_back(
        {std::move(host), sides.device, static_cast<size_t>(count), bytes, start, comparison});
    return sides;
  }

  void runKernels(Work work, Action kernels) {
    for (const Buffer& buffer : buffers_) {
      if (buffer.start == Start::Undefined) continue;
      device::upload(buffer.device, buffer.host.data(), buffer.bytes);
    }
    const auto launchAndWait = [&] {
      kernels();
      device::synchronize();
    };
    if (timed_ == Timed::Kernels) {
      timeOnRequest(work, launchAndWait);
    } else {
      launchAndWait();
    }
  }

  void compareOutputs() const {
    int outputs = 0;
    for (const Buffer& buffer : buffers_) {
      if (buffer.comparison.element) compare(buffer, ++outputs);
    }
    if (outputs == 0) throw std::runtime_error("there is no output to compare");
  }

  static void compare(const Buffer& buffer, int ordinal) {
    double largest = 0;
    for (size_t i = 0; i < buffer.count; ++i) {
      largest = std::max(largest, std::abs(buffer.expected(i)));
    }
    const std::string name = "output " + std::to_string(ordinal);
    if (largest == 0 || std::isinf(largest)) {
      throw std::runtime_error("the reference's " + name + " is all zeros, or not finite");
    }

    std::vector<Line> results(buffer.host.size());
    device::download(results.data(), buffer.device, buffer.bytes);
    for (size_t i = 0; i < buffer.count; ++i) {
      const double actual = buffer.comparison.element(results.data(), i);
      if (std::abs(actual - buffer.expected(i)) <= buffer.comparison.tolerance * largest) continue;
      char values[80];
      std::snprintf(values, sizeof values, "%.10g, not %.10g", actual, buffer.expected(i));
      throw std::runtime_error("element " + std::to_string(i) + " of " + name + " is " + values);
    }
  }

  /// Shows that the reference computes the same in processes that were built differently.
  double checksum() const {
    double sum = 0;
    for (const Buffer& buffer : buffers_) {
      if (!buffer.comparison.element) continue;
      for (size_t i = 0; i < buffer.count; ++i) {
        sum += std::abs(buffer.expected(i)) * static_cast<double>(i % 7 + 1);
      }
    }
    return sum;
  }

  void releaseDevice() const {
    for (const Buffer& buffer : buffers_) device::release(buffer.device);
    for (const device::Texture texture : textures_) device::destroyTexture(texture);
  }

  Timed timed_;
  std::mt19937 engine_;
  std::vector<Buffer> buffers_;
  std::vector<device::Texture> textures_;
};

bool parse(int argc, char** argv, Options& options) {
  int next = 1;
  if (next < argc && argv[next][0] != '-') {
    char* end = nullptr;
    options.size = std::strtod(argv[next++], &end);
    if (*end != '\0' || !(options.size >= 1)) return false;
  }
  if (next == argc) return true;
  if (next + 2 != argc || std::string_view(argv[next]) != "--time") return false;
  const std::string_view side = argv[next + 1];
  options.timed = side == "kernels" ? Timed::Kernels : Timed::Reference;
  return side == "kernels" || side == "reference";
}

}  // namespace

int multipleOf(int unit, double count) {
  const double rounded = std::ceil(count / unit) * unit;
  // Half, so that a halo or a stride beyond the end does not overflow either.
  constexpr int kLargest = INT_MAX / 2;
  if (rounded > kLargest) throw std::runtime_error(kTooLarge);
  return static_cast<int>(rounded);
}

}  // namespace ocelot::workloads

int main(int argc, char** argv) {
  using namespace ocelot::workloads;
  const char* slash = std::strrchr(argv[0], '/');
  const char* name = slash ? slash + 1 : argv[0];
  Options options;
  if (!parse(argc, argv, options)) {
    std::fprintf(stderr, kUsage, name);
    return 2;
  }
  try {
    Runner runner(options.timed);
    workload(runner, options.size);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: FAILED: %s\n", name, error.what());
    return 1;
  }
  if (options.timed == Timed::Nothing) std::printf("%s: PASSED\n", name);
}
