#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

namespace ocelot::bench {

struct Shape {
  unsigned x = 1;
  unsigned y = 1;
};

using Bytes = std::vector<std::byte>;

/// A scalar, or the contents of a buffer.
using Argument = std::variant<int, float, Bytes>;

/// One launch of a kernel, and what plain C++ says that it must write.
struct Workload {
  Shape grid;
  Shape block;
  /// Those that follow the output buffer.
  std::vector<Argument> arguments;
  std::variant<std::vector<int>, std::vector<float>> expected;
  /// The error allowed in a float, as a fraction of the largest one expected.
  float tolerance = 1e-5F;
};

struct Benchmark {
  /// The kernel's name in kernels.cl.
  std::string_view name;
  /// The amount of work is about proportional to `size`, which is 1 by default.
  Workload (*make)(double size);
};

std::span<const Benchmark> benchmarks();

}  // namespace ocelot::bench
