#include "ocelot/runtime/gpus.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "hydrazine/descriptor.h"
#include "hydrazine/log.h"
#include "ocelot/devices/nvidia/gpus.h"
#include "ocelot/runtime/object.h"

namespace ocelot::runtime {
namespace {

bool listsGpu(const Configuration& configuration) {
  return std::ranges::count(configuration.devices, DeviceKind::Nvidia) != 0;
}

void refuseHostFeatures(const Configuration& configuration) {
  const generators::Settings& tracing = configuration.tracing;
  const std::pair<bool, const char*> features[] = {
      {configuration.checking.any(), "--check"},
      {configuration.debugging.enabled, "the debugger"},
      {configuration.seed.has_value(), "--seed"},
      {configuration.timeLimit.has_value(), "--time-limit"},
      {!configuration.fuseMultiplyAdd, "--fusion false"},
      {!tracing.traceFolder.empty(), "--trace"},
      {!tracing.timelineFile.empty(), "--timeline"},
      {!tracing.coverageFile.empty(), "--coverage"},
      {!tracing.generators.empty() || !tracing.generatorFolder.empty() || !tracing.plugins.empty(),
       "a trace generator"},
  };
  for (const auto& [isOn, name] : features) {
    if (isOn) {
      fail(Status::NotInitialized,
           fmt::format("{} does not work on the nvidia device. Use --device emulator, or capture "
                       "launches with --capture and give them to `ocelot replay`",
                       name));
    }
  }
}

}  // namespace

std::vector<std::shared_ptr<executive::Adapter>> configuredGpus(
    const Configuration& configuration) {
  if (!listsGpu(configuration)) return {};
  try {
    refuseHostFeatures(configuration);
    return nvidia::findGpus({configuration.nvidiaDriver, configuration.jitDumpFolder});
  } catch (const StatusError& error) {
    if (!configuration.nvidiaIsOptional) throw;
    hydrazine::logWarning(fmt::format("executive.devices: nvidia is left out: {}", error.what()));
    return {};
  }
}

void checkConfiguredGpus(const Configuration& configuration) {
  if (!listsGpu(configuration) || configuration.nvidiaIsOptional) return;
  std::array<int, 2> ends = {};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot try the GPU");
  if (child == 0) {
    try {
      configuredGpus(configuration);
    } catch (const std::exception& error) {
      dprintf(ends[1], "%s", error.what());
    }
    _exit(0);
  }
  close(ends[1]);
  const hydrazine::Descriptor reader(ends[0]);
  std::array<char, 4096> cause = {};
  const ssize_t length = read(reader.get(), cause.data(), cause.size());
  waitpid(child, nullptr, 0);
  if (length > 0) throw hydrazine::Error(std::string(cause.data(), length));
}

}  // namespace ocelot::runtime
