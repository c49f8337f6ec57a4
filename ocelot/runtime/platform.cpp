#include "ocelot/runtime/platform.h"
#include "hydrazine/simd.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <numeric>

#include "hydrazine/host_resources.h"
#include "hydrazine/log.h"
#include "hydrazine/text.h"
#include "ocelot/devices/emulator/emulator.h"
#include "ocelot/executive/host/host_adapter.h"
#include "ocelot/runtime/capture/hooks.h"
#include "ocelot/runtime/engines.h"
#include "ocelot/runtime/gpus.h"
#include "ocelot/runtime/lifetime.h"
#include "ocelot/runtime/observers.h"
#include "ocelot/runtime/thread_state.h"

namespace ocelot::runtime {
namespace {

constexpr unsigned kLeastMultiprocessors = 8;
constexpr unsigned kLeastLiveBlocks = 132;
constexpr unsigned kBlocksPerMultiprocessor = 32;
constexpr uint64_t kMostMemory = uint64_t{80} << 30;

std::atomic<Platform*> thePlatform = nullptr;
std::atomic<bool> forked = false;

executive::HostSettings hostSettings(const Configuration& configuration) {
  const unsigned cores = hydrazine::usableCores();
  const unsigned multiprocessors =
      configuration.multiprocessors.value_or(std::max(cores, kLeastMultiprocessors));
  const uint64_t usable = hydrazine::usableMemory();
  const uint64_t memory = std::min(usable / 4 * 3, kMostMemory);
  // An eighth is left to the program. Who sets the size of the devices gets it, whatever the host
  // has.
  const uint64_t demanded = configuration.memoryBytes.value_or(0) *
                            configuration.deviceCount.value_or(configuration.devices.size());
  const uint64_t together = std::max(usable / 8 * 7, demanded + usable / 8);
  return {.capability = configuration.capability,
          .multiprocessors = multiprocessors,
          .memoryBytes = configuration.memoryBytes.value_or(memory >> 20 << 20),
          .hostMemory = std::make_shared<executive::MemoryBudget>(together),
          .hostPointers = configuration.hostPointers,
          .isolatesAllocations = configuration.checking.any(),
          .load = {.fuseMultiplyAdd = configuration.fuseMultiplyAdd},
          .runner = {.workers = configuration.threads.value_or(cores),
                     .liveBlocks = configuration.liveBlocks.value_or(
                         std::max(kLeastLiveBlocks, multiprocessors * kBlocksPerMultiprocessor)),
                     .timeLimit =
                         std::optional<std::chrono::duration<double>>(configuration.timeLimit)},
          .seed = configuration.seed};
}

std::vector<std::shared_ptr<executive::Adapter>> createAdapters(
    const Configuration& configuration, std::span<const std::shared_ptr<executive::Adapter>> gpus) {
  executive::HostSettings settings = hostSettings(configuration);
  hydrazine::allowAvx2(configuration.simd != cpu::SimdLevel::Sse4);
  settings.emulator = emulator::createEngine({.optimise = configuration.optimise});
  const auto jit = createJit(configuration, settings.emulator);
  std::vector<std::shared_ptr<executive::Adapter>> adapters;
  std::vector<DeviceKind> kinds;
  for (const DeviceKind kind : configuration.devices) {
    kinds.insert(kinds.end(), kind == DeviceKind::Nvidia ? gpus.size() : 1, kind);
  }
  settings.deviceCount = configuration.deviceCount.value_or(kinds.size());
  for (size_t gpu = 0; settings.index < settings.deviceCount; ++settings.index) {
    const DeviceKind kind = kinds[settings.index % kinds.size()];
    if (kind == DeviceKind::Nvidia) {
      adapters.push_back(gpus[gpu++ % gpus.size()]);
      continue;
    }
    settings.name = kind == DeviceKind::Cpu ? "Ocelot cpu" : "Ocelot emulator";
    adapters.push_back(std::make_shared<executive::HostAdapter>(
        settings, kind == DeviceKind::Cpu ? jit : settings.emulator));
  }
  return adapters;
}

std::string uuidText(const executive::Adapter& adapter) {
  std::string text = "GPU";
  const auto& uuid = adapter.properties().uuid;
  for (size_t i = 0; i < uuid.size(); ++i) {
    const bool startsGroup = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
    text += fmt::format("{}{:02x}", startsGroup ? "-" : "", static_cast<uint8_t>(uuid[i]));
  }
  return text;
}

}  // namespace

std::vector<unsigned> selectDevices(std::string_view list, const std::vector<std::string>& uuids) {
  std::vector<unsigned> selected;
  for (std::string_view entry : hydrazine::split(list, ',')) {
    entry = hydrazine::trim(entry);
    std::vector<unsigned> matches;
    for (unsigned i = 0; i < uuids.size(); ++i) {
      if (entry == std::to_string(i) ||
          (entry.starts_with("GPU-") && uuids[i].starts_with(entry))) {
        matches.push_back(i);
      }
    }
    if (matches.size() != 1 || std::ranges::count(selected, matches[0]) != 0) {
      break;
    }
    selected.push_back(matches[0]);
  }
  return selected;
}

Platform::Platform(Configuration configuration) : configuration_(std::move(configuration)) {
  const auto gpus = configuredGpus(configuration_);
  const auto adapters = createAdapters(configuration_, gpus);
  std::vector<unsigned> visible(adapters.size());
  std::iota(visible.begin(), visible.end(), 0);
  // Where there are GPUs, the variable is about them, and the driver has applied it.
  if (const char* list = std::getenv("CUDA_VISIBLE_DEVICES"); list && gpus.empty()) {
    std::vector<std::string> uuids;
    for (const auto& adapter : adapters) {
      uuids.push_back(uuidText(*adapter));
    }
    visible = selectDevices(list, uuids);
    if (visible.empty()) {
      fail(Status::NoDevice, fmt::format("CUDA_VISIBLE_DEVICES='{}' hides every device", list));
    }
  }
  for (const unsigned index : visible) {
    devices_.push_back(std::make_unique<VisibleDevice>(deviceCount(), adapters[index]));
  }
  addConfiguredObservers(configuration_);
  capture::start(configuration_);
}

Platform& Platform::initialise() {
  if (!thePlatform) {
    static std::mutex mutex;
    static std::optional<StatusError> failure;
    const std::lock_guard lock(mutex);
    try {
      if (!thePlatform && !failure) {
        thePlatform = new Platform(loadConfiguration(hydrazine::logWarning));
        watchForExit();
        pthread_atfork(nullptr, nullptr, [] { forked = true; });
      }
    } catch (const StatusError& error) {
      failure = error;
    } catch (const hydrazine::Error& error) {
      failure.emplace(Status::NotInitialized, error.what());
    }
    if (failure) {
      fail(failure->status(), failure->what());
    }
  }
  return get();
}

Platform& Platform::get() {
  if (forked) {
    fail(Status::NotInitialized,
         isExiting() ? "" : "a process that was forked after its first CUDA call cannot use CUDA");
  }
  require(!ThreadState::get().inHostFunction, Status::NotPermitted);
  Platform* platform = thePlatform;
  require(platform != nullptr, Status::NotInitialized);
  return *platform;
}

VisibleDevice& Platform::device(int ordinal) const {
  require(ordinal >= 0 && ordinal < deviceCount(), Status::InvalidDevice);
  return *devices_[ordinal];
}

VisibleDevice* Platform::deviceWithPrimary(Handle context) const {
  for (const auto& device : devices_) {
    if (device->primaryHandle() == context) return device.get();
  }
  return nullptr;
}

}  // namespace ocelot::runtime
