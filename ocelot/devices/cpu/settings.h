#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace ocelot::cpu {

/// The vector instructions that code may use.
enum class SimdLevel : uint8_t { Native, Sse4, Avx2, Avx512 };

struct Settings {
  /// Kernels may use any host address, so global addresses are checked for alignment alone.
  bool hostPointers = false;
  /// False for the classic `optimizationLevel: none`.
  bool optimise = true;
  /// Launches have a time limit, which loops must look out for.
  bool watchesTime = false;
  /// If not empty, each function's PTX, LLVM IR, assembly and object code are written here.
  std::string dumpFolder;
  /// The kernels that have this in their names are explained, and only those are dumped.
  std::optional<std::string> explain;
  /// Where object code is kept between runs, if anywhere, and how much of it.
  std::string cacheFolder;
  uint64_t cacheBytes = uint64_t{1} << 30;
  SimdLevel simd = SimdLevel::Native;
};

}  // namespace ocelot::cpu
