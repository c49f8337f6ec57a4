#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "ocelot/executive/fault.h"
#include "ocelot/executive/launch.h"

/// Runs a few lines of PTX on each engine.
namespace ocelot::test {

enum class Backend : uint8_t {
  Emulator,
  /// The emulator on instructions as they are written.
  Faithful,
  /// The same with an observer.
  Observed,
  Cpu,
};

/// A kernel and its launch. The body is wrapped in code that provides:
///
///     %t, %b   %tid.x and %ctaid.x
///     %mem     the global address of 64 KiB of zeros
///     %v       0 at first; stored as the thread's result when it comes to the end of the body
///     %p0-7, %h0-7 (b16), %r0-15, %rd0-15
struct Job {
  /// At module scope.
  std::string declarations;
  std::string body;
  uint32_t threads = 32;
  uint32_t blocks = 1;
  /// 0 for a launch without clusters.
  uint32_t cluster = 0;
  unsigned workers = 1;
  std::vector<trace::Observer*> observers;
};

/// The result of a thread that left before the end of the body.
constexpr uint32_t kNoResult = 0xdeadbeef;

std::string moduleText(const Job& job);

/// Whether the back end is part of this build.
bool isBuilt(Backend backend);

/// The results by `%b * threads + %t`. Throws `executive::Fault`.
std::vector<uint32_t> run(Backend backend, const Job& job);

struct ResultCase {
  std::string name;
  Job job;
  /// Of the thread with this index in the results.
  std::function<uint32_t(uint32_t)> expected;
};

struct FaultCase {
  std::string name;
  Job job;
  executive::FaultKind kind;
  /// Parts of the message.
  std::vector<std::string> says;
};

/// Keeps GoogleTest from printing a case's bytes.
inline void PrintTo(const ResultCase& each, std::ostream* out) { *out << each.name; }
inline void PrintTo(const FaultCase& each, std::ostream* out) { *out << each.name; }
void PrintTo(Backend backend, std::ostream* out);

/// A test of one case on one back end, skipped if that is not built.
template <typename Case>
class OnEachBackend : public testing::TestWithParam<std::tuple<Case, Backend>> {
 protected:
  void SetUp() override {
    if (!isBuilt(backend())) GTEST_SKIP() << "the cpu device is not built";
  }

  const Case& testCase() const { return std::get<0>(this->GetParam()); }
  Backend backend() const { return std::get<1>(this->GetParam()); }
};

using Results = OnEachBackend<ResultCase>;
using Faults = OnEachBackend<FaultCase>;

/// The last two arguments of `INSTANTIATE_TEST_SUITE_P`.
template <typename Case>
auto onEachBackend(const std::vector<Case>& cases) {
  return testing::Combine(
      testing::ValuesIn(cases),
      testing::Values(Backend::Emulator, Backend::Faithful, Backend::Observed, Backend::Cpu));
}

struct CaseName {
  template <typename Parameter>
  std::string operator()(const testing::TestParamInfo<Parameter>& info) const {
    return std::get<0>(info.param).name + "_" + testing::PrintToString(std::get<1>(info.param));
  }
};

}  // namespace ocelot::test
