#include "ocelot/runtime/engines.h"

#include <dlfcn.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <mutex>

#include "hydrazine/host_resources.h"
#include "ocelot/devices/cpu/entry.h"
#include "ocelot/executive/status.h"
#include "ocelot/runtime/lifetime.h"

namespace ocelot::runtime {
namespace {

using executive::Engine;

Engine* loadJit(const cpu::Settings& settings) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&loadJit), &self);
  const auto path = std::filesystem::path(self.dli_fname).replace_filename(cpu::kLibraryName);
  // Otherwise a lack of memory would look like a missing library.
  constexpr uint64_t kLibraryBytes = uint64_t{64} << 20;
  hydrazine::requireRoomFor(kLibraryBytes);
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* create = library ? dlsym(library, cpu::kCreateEngineSymbol) : nullptr;
  if (!create) {
    executive::fail(executive::Status::LaunchFailed,
                    std::string("the cpu device cannot be loaded: ") + dlerror() +
                        ". Build Ocelot with LLVM 19, or use --device emulator");
  }
  return reinterpret_cast<cpu::CreateEngine>(create)(settings);
}

/// Keeps the JIT out of the process until it is needed, and out of use once LLVM's static objects
/// may be gone. Launches from static destructors run on the emulator.
class DeferredJit final : public Engine {
 public:
  DeferredJit(cpu::Settings settings, std::shared_ptr<Engine> atExit)
      : settings_(std::move(settings)), atExit_(std::move(atExit)) {}

  std::shared_ptr<executive::Executable> prepare(const executive::Launch& launch) override {
    const auto hold = holdUpExit();
    if (!hold) {
      return atExit_->prepare(launch);
    }
    if (Engine* jit = jit_) {
      return jit->prepare(launch);
    }
    const std::lock_guard lock(loading_);
    if (!jit_) {
      jit_ = loadJit(settings_);
    }
    auto executable = jit_.load()->prepare(launch);
    watchForExit();
    return executable;
  }

  void forget(const executive::Kernel& kernel) override {
    atExit_->forget(kernel);
    if (const auto hold = holdUpExit(); hold && jit_) {
      jit_.load()->forget(kernel);
    }
  }

 private:
  cpu::Settings settings_;
  std::shared_ptr<Engine> atExit_;
  std::mutex loading_;
  /// Never destroyed: its code may be running when the process ends.
  std::atomic<Engine*> jit_ = nullptr;
};

/// By the XDG convention. Empty if the user has no home.
std::string defaultCacheFolder() {
  for (const auto& [variable, below] :
       {std::pair("XDG_CACHE_HOME", "/ocelot"), {"HOME", "/.cache/ocelot"}}) {
    const char* folder = std::getenv(variable);
    if (folder && *folder == '/') return std::string(folder) + below;
  }
  return {};
}

cpu::Settings jitSettings(const Configuration& configuration) {
  cpu::Settings settings{.hostPointers = configuration.hostPointers,
                         .optimise = configuration.optimise,
                         .watchesTime = configuration.timeLimit.has_value(),
                         .dumpFolder = configuration.jitDumpFolder,
                         .explain = configuration.explain,
                         .cacheFolder = configuration.jitCacheFolder.value_or(defaultCacheFolder()),
                         .simd = configuration.simd};
  settings.cacheBytes = configuration.jitCacheBytes.value_or(settings.cacheBytes);
  return settings;
}

}  // namespace

std::shared_ptr<Engine> createJit(const Configuration& configuration,
                                  std::shared_ptr<Engine> emulator) {
  return std::make_shared<DeferredJit>(jitSettings(configuration), std::move(emulator));
}

}  // namespace ocelot::runtime
