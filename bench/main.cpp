// Runs one kernel of the benchmark, on CUDA or on OpenCL. The two are separate programs because
// each implementation brings its own LLVM; compare.py takes turns between them.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <iostream>
#include <stdexcept>

#include "bench/backend.h"

namespace ocelot::bench {
namespace {

constexpr const char* kUsage = R"(usage: PROGRAM --list         print the kernels' names
       PROGRAM --check SIZE   launch each kernel once and check its results
       PROGRAM KERNEL SIZE    launch it once, then once more for each line of input; print
                              each launch's wall and CPU seconds; check the results)";

/// Beyond this, indices into the largest buffers would overflow an int.
constexpr double kMaxSize = 64;

void timeLaunch(Launcher& launcher) {
  const std::clock_t cpuStart = std::clock();
  const auto start = std::chrono::steady_clock::now();
  launcher.run();
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  std::printf("%f %f\n", wall.count(),
              static_cast<double>(std::clock() - cpuStart) / CLOCKS_PER_SEC);
  std::fflush(stdout);
}

template <typename T>
void verify(Launcher& launcher, const std::vector<T>& expected, double tolerance) {
  std::vector<T> actual(expected.size());
  launcher.readOutput(std::as_writable_bytes(std::span(actual)));
  const auto [lowest, highest] = std::ranges::minmax(expected);
  const double allowed = std::is_integral_v<T> ? 0 : tolerance * std::max(-lowest, highest);
  for (size_t i = 0; i < actual.size(); ++i) {
    if (std::abs(static_cast<double>(actual[i]) - expected[i]) <= allowed) continue;
    throw std::runtime_error("element " + std::to_string(i) + " is " + std::to_string(actual[i]) +
                             ", not " + std::to_string(expected[i]));
  }
}

void run(const Benchmark& benchmark, double size, bool repeatOnInput) {
  Workload workload = benchmark.make(size);
  const size_t outputBytes = std::visit(
      [](const auto& values) { return std::span(values).size_bytes(); }, workload.expected);
  // As a float this is NaN and as an int -1, so an element that is never written cannot pass.
  workload.arguments.insert(workload.arguments.begin(), Bytes(outputBytes, std::byte{0xff}));

  const std::unique_ptr<Launcher> launcher = prepare(std::string(benchmark.name), workload);
  std::string line;
  do {
    timeLaunch(*launcher);
  } while (repeatOnInput && std::getline(std::cin, line));
  std::visit([&](const auto& expected) { verify(*launcher, expected, workload.tolerance); },
             workload.expected);
}

void dispatch(const std::vector<std::string_view>& words) {
  if (words.size() == 1 && words[0] == "--list") {
    for (const Benchmark& benchmark : benchmarks()) std::cout << benchmark.name << '\n';
    return;
  }
  if (words.size() != 2) throw std::runtime_error(kUsage);
  const double size = std::strtod(std::string(words[1]).c_str(), nullptr);
  if (!(size > 0 && size <= kMaxSize)) throw std::runtime_error("SIZE must be in (0, 64]");
  if (words[0] == "--check") {
    for (const Benchmark& benchmark : benchmarks()) {
      std::cout << benchmark.name << ' ' << std::flush;
      run(benchmark, size, false);
    }
    return;
  }
  const auto found = std::ranges::find(benchmarks(), words[0], &Benchmark::name);
  if (found == benchmarks().end()) throw std::runtime_error("no such kernel; try --list");
  run(*found, size, true);
}

}  // namespace
}  // namespace ocelot::bench

int main(int argc, char** argv) {
  try {
    ocelot::bench::dispatch({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << argv[0] << ": " << error.what() << '\n';
    return 1;
  }
}
