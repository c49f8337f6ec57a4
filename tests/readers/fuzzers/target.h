#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "hydrazine/error.h"

/// What each target defines, for libFuzzer or replay.cpp to call.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace ocelot::fuzzers {

/// Whether `read` takes its input. Any exception but a refusal is left to end the process.
template <typename Read>
bool accepts(Read read) {
  try {
    read();
    return true;
  } catch (const hydrazine::Error&) {
    return false;
  }
}

inline void require(bool condition, const char* promise) {
  if (condition) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

/// Stops unless `view`, a span or a string view, points into the input.
template <typename View>
void requireWithin(const View& view, std::span<const uint8_t> input) {
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(view.data()) - reinterpret_cast<uintptr_t>(input.data());
  require(view.empty() || (offset < input.size() && view.size() <= input.size() - offset),
          "a view lies within its input");
}

}  // namespace ocelot::fuzzers
