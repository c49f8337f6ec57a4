#include "trace-generators/user_generator.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <mutex>
#include <sstream>
#include <utility>

#include "hydrazine/elf.h"
#include "hydrazine/error.h"
#include "hydrazine/mapped_file.h"
#include "trace-generators/file/recorder.h"
#include "trace-generators/file/replay.h"

namespace ocelot::generators {
namespace {

using hydrazine::Error;
using trace::KernelLaunch;
using trace::TraceEvent;
using trace::TraceGenerator;

class SharedGenerator final : public Consumer {
 public:
  explicit SharedGenerator(std::shared_ptr<TraceGenerator> generator)
      : generator_(std::move(generator)) {}

  std::unique_ptr<TraceGenerator> generatorFor(const KernelLaunch& /*launch*/) override {
    const std::lock_guard lock(mutex_);
    if (!generator_) return nullptr;
    if (std::exchange(isBusy_, true)) return std::make_unique<Deferred>(*this);
    return std::make_unique<Direct>(*this);
  }

  void close() override {
    const std::lock_guard lock(mutex_);
    if (!isBusy_) generator_.reset();
    if (failure_) throw Error("a trace generator has failed: " + *failure_);
  }

 private:
  struct Recording {
    KernelLaunch launch;
    std::string chunks;
  };

  class Direct final : public TraceGenerator {
   public:
    explicit Direct(SharedGenerator& shared) : shared_(shared), generator_(*shared.generator_) {}
    ~Direct() override { shared_.catchUp(); }

    void initialize(const KernelLaunch& launch) override { generator_.initialize(launch); }
    void event(const TraceEvent& event) override { generator_.event(event); }
    void postEvent(const TraceEvent& event) override { generator_.postEvent(event); }
    void endBlock(const trace::Coordinates& block) override { generator_.endBlock(block); }
    void finish() override { generator_.finish(); }

   private:
    SharedGenerator& shared_;
    TraceGenerator& generator_;
  };

  class Deferred final : public Recorder {
   public:
    explicit Deferred(SharedGenerator& shared)
        : Recorder(ChunkWriter([this](std::string_view bytes) { chunks_ += bytes; })),
          shared_(shared) {}

    void finish() override {
      Recorder::finish();
      shared_.defer({launch(), std::move(chunks_)});
    }

   private:
    SharedGenerator& shared_;
    std::string chunks_;
  };

  void defer(Recording recording) {
    std::unique_lock lock(mutex_);
    waiting_.push_back(std::move(recording));
    if (!generator_ || std::exchange(isBusy_, true)) return;
    lock.unlock();
    catchUp();
  }

  /// For the thread that has the generator, which then has it no more.
  void catchUp() noexcept {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty()) {
      Recording recording = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      try {
        std::istringstream input(std::move(recording.chunks));
        ChunkReader chunks(input);
        replay(chunks, recording.launch, *generator_);
      } catch (const std::exception& error) {
        const std::lock_guard failing(mutex_);
        failure_ = error.what();
      }
      lock.lock();
    }
    isBusy_ = false;
  }

  std::shared_ptr<TraceGenerator> generator_;
  std::mutex mutex_;
  bool isBusy_ = false;
  std::deque<Recording> waiting_;
  std::optional<std::string> failure_;
};

[[noreturn]] void refusePlugin(const std::string& path) {
  throw Error(path + " is not a plug-in: its source must use OCELOT_PLUGIN(Generator)");
}

}  // namespace

std::shared_ptr<Consumer> shareGenerator(std::shared_ptr<TraceGenerator> generator) {
  return std::make_shared<SharedGenerator>(std::move(generator));
}

void checkPlugin(const std::string& path) {
  const hydrazine::MappedFile file(path);
  if (!hydrazine::ElfFile::hasMagic(file.bytes())) {
    throw Error(path + " is not a plug-in: it is no shared library");
  }
  const auto symbols = hydrazine::ElfFile(file.bytes()).symbols(".dynsym");
  if (std::ranges::count(symbols, "ocelot_plugin", &hydrazine::ElfFile::Symbol::name) == 0) {
    refusePlugin(path);
  }
}

std::shared_ptr<TraceGenerator> loadPlugin(const std::string& path) {
  // A name without a slash would be looked for among the system's libraries.
  void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error(fmt::format("cannot load a plug-in: {}", dlerror()));
  const auto version = reinterpret_cast<uint32_t (*)()>(dlsym(library, "ocelot_plugin_version"));
  const auto create = reinterpret_cast<TraceGenerator* (*)()>(dlsym(library, "ocelot_plugin"));
  if (version == nullptr || create == nullptr) refusePlugin(path);
  if (version() != trace::kPluginVersion) {
    throw Error(
        fmt::format("{} is a plug-in of version {}, not {}; compile it again for this Ocelot", path,
                    version(), trace::kPluginVersion));
  }
  try {
    return std::shared_ptr<TraceGenerator>(create());
  } catch (const std::exception& error) {
    throw Error(fmt::format("the plug-in {} cannot start: {}", path, error.what()));
  }
}

}  // namespace ocelot::generators
