#include "ocelot/runtime/configuration.h"

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "hydrazine/text.h"
#include "ocelot/runtime/host_pointers.h"

namespace ocelot::runtime {
namespace {

std::atomic<bool> hostPointersAreForced = false;

std::function<void(Configuration&)>& lastWord() {
  static std::function<void(Configuration&)> adjust;
  return adjust;
}

const char* nonEmptyVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value && *value ? value : nullptr;
}

}  // namespace

std::optional<std::string> configurationPath() {
  if (const char* path = nonEmptyVariable("OCELOT_CONFIG")) {
    return path;
  }
  constexpr const char* kFileName = "configure.ocelot";
  std::error_code ignored;
  return std::filesystem::exists(kFileName, ignored) ? std::optional(kFileName) : std::nullopt;
}

void forceHostPointers() { hostPointersAreForced = true; }

void overrideConfiguration(std::function<void(Configuration&)> adjust) {
  lastWord() = std::move(adjust);
}

Configuration loadConfiguration(const WarningSink& warn) {
  Configuration configuration;
  if (const auto path = configurationPath()) {
    applyConfigurationFile(configuration, hydrazine::readFile(*path), *path, warn);
  }
  for (const Setting& setting : settings()) {
    if (const char* value = nonEmptyVariable(setting.variable())) {
      setting.apply(configuration, value, setting.variable());
    }
  }
  if (const char* blocking = nonEmptyVariable("CUDA_LAUNCH_BLOCKING")) {
    configuration.asynchronousLaunches &= std::string_view(blocking) != "1";
  }
  configuration.hostPointers |= hostPointersAreForced;
  if (lastWord()) {
    lastWord()(configuration);
  }
  return configuration;
}

}  // namespace ocelot::runtime
