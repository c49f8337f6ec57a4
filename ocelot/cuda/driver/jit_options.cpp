#include "ocelot/cuda/driver/jit_options.h"

#include <chrono>
#include <cstring>

namespace ocelot::cuda {

JitOptions::JitOptions(unsigned count, CUjit_option* options, void** values) {
  require(count == 0 || (options && values));
  for (unsigned i = 0; i < count; ++i) {
    const CUjit_option option = options[i];
    require(static_cast<unsigned>(option) < CU_JIT_NUM_OPTIONS);
    if (option == CU_JIT_INFO_LOG_BUFFER || option == CU_JIT_ERROR_LOG_BUFFER) {
      (option == CU_JIT_INFO_LOG_BUFFER ? info_ : errors_).buffer = static_cast<char*>(values[i]);
    } else if (option == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES ||
               option == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) {
      Log& log = option == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES ? info_ : errors_;
      log.capacity = static_cast<unsigned>(addressOf(values[i]));
      log.length = &values[i];
    } else if (option == CU_JIT_WALL_TIME) {
      wallTime_ = &values[i];
    } else if (option == CU_JIT_GLOBAL_SYMBOL_COUNT && values[i]) {
      fail(reportUnsupported("CU_JIT_GLOBAL_SYMBOL_NAMES"));
    }
  }
}

void JitOptions::Log::write(std::string_view text) const {
  if (buffer && capacity != 0) {
    const size_t written = text.copy(buffer, capacity - 1);
    buffer[written] = '\0';
    store(*length, written);
  }
}

void JitOptions::run(const std::function<void()>& step) const {
  const auto start = std::chrono::steady_clock::now();
  info_.write("");
  errors_.write("");
  try {
    step();
  } catch (const hydrazine::Error& error) {
    errors_.write(error.what());
    throw;
  }
  if (wallTime_) {
    const float milliseconds =
        std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count();
    std::memcpy(static_cast<void*>(wallTime_), &milliseconds, sizeof milliseconds);
  }
}

}  // namespace ocelot::cuda
