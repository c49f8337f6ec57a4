#include "trace-generators/file/trace_writer.h"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "hydrazine/log.h"
#include "trace-generators/file/headers.h"
#include "trace-generators/file/recorder.h"
#include "trace-generators/file/records.h"
#include "trace-generators/output/output_file.h"

namespace ocelot::generators {
namespace {

namespace fs = std::filesystem;
using hydrazine::Error;

/// FNV-1a.
uint64_t digestOf(std::string_view bytes) {
  uint64_t digest = 0xcbf29ce484222325;
  for (const char byte : bytes) digest = (digest ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return digest;
}

std::string processFolder(const std::string& trace, uint32_t process) {
  return fmt::format("{}/{}{}", trace, kProcessPrefix, process);
}

void removeTrace(const fs::path& folder) {
  std::vector<fs::path> parts;
  for (const fs::directory_entry& process : fs::directory_iterator(folder)) {
    if (!process.path().filename().string().starts_with(kProcessPrefix) || process.is_symlink() ||
        !process.is_directory()) {
      continue;
    }
    for (const fs::directory_entry& file : fs::directory_iterator(process)) {
      const std::string name = file.path().filename();
      if (!name.starts_with(kLaunchPrefix) && !name.starts_with(kModulePrefix) &&
          name != kProcessEndName) {
        throw Error(file.path().string() + " is no part of the trace to overwrite; move it away");
      }
      parts.push_back(file);
    }
    parts.push_back(process);
  }
  for (const fs::path& part : parts) fs::remove(part);
}

class TraceWriter final : public Consumer {
 public:
  explicit TraceWriter(std::string folder) : folder_(std::move(folder)) {}

  bool needsEvents() const override { return !failed_; }

  std::unique_ptr<trace::TraceGenerator> generatorFor(const trace::KernelLaunch& launch) override {
    const uint64_t module = save(launch.code->module);
    if (failed_) return nullptr;
    ++launches_;
    const std::string child = launch.child == 0 ? "" : fmt::format(".{}", launch.child);
    ChunkWriter chunks = open(fmt::format("{}{:06}{}", kLaunchPrefix, launch.number, child));
    chunks.write({ChunkType::Launch, 0, encodeLaunch({module, launch.code->symbol(), launch})});
    return std::make_unique<Recorder>(std::move(chunks));
  }

  void close() override {
    std::string bytes;
    appendNumber(bytes, launches_);
    open(kProcessEndName).write({ChunkType::ProcessEnd, 0, bytes});
    if (failed_) throw Error("the trace in " + folder_ + " is incomplete");
  }

 private:
  /// The program goes on when the trace cannot, so the writer that this returns never throws.
  ChunkWriter open(const std::string& name) {
    auto file = std::make_shared<std::optional<OutputFile>>();
    return ChunkWriter([this, file, path = folder_ + "/" + name](std::string_view bytes) {
      try {
        if (failed_) return;
        if (!*file) file->emplace(path, OutputFile::Mode::Create);
        (*file)->write(bytes);
      } catch (const Error& error) {
        if (failed_.exchange(true)) return;
        hydrazine::logError(fmt::format(
            "{}; tracing stops here, and the trace can be read up to its last whole chunk",
            error.what()));
      }
    });
  }

  uint64_t save(const std::shared_ptr<const ir::Module>& module) {
    const std::lock_guard lock(mutex_);
    if (const auto known = digests_.find(module); known != digests_.end()) return known->second;
    std::erase_if(digests_, [](const auto& entry) { return entry.first.expired(); });
    const std::string bytes = encodeModule(*module);
    const uint64_t digest = digests_[module] = digestOf(bytes);
    if (saved_.insert(digest).second) {
      open(moduleFileName(digest)).write({ChunkType::Module, 0, bytes});
    }
    return digest;
  }

  std::string folder_;
  std::atomic<bool> failed_ = false;
  std::atomic<uint64_t> launches_ = 0;
  std::mutex mutex_;
  std::map<std::weak_ptr<const ir::Module>, uint64_t, std::owner_less<>> digests_;
  std::set<uint64_t> saved_;
};

}  // namespace

void createTrace(const std::string& folder, bool overwrite) try {
  createFolder(folder);
  const fs::path marker = fs::path(folder) / kTraceMarker;
  if (fs::exists(marker)) {
    // A run whose program could not be started has left nothing to lose.
    const bool isEmpty = std::distance(fs::directory_iterator(folder), {}) == 1;
    if (!overwrite && !isEmpty) {
      throw Error(folder + " already holds a trace; name another folder, or add --overwrite");
    }
    removeTrace(folder);
  } else if (!fs::is_empty(folder)) {
    throw Error(folder + " is not empty and holds no trace; name a new folder");
  }
  OutputFile(marker, OutputFile::Mode::Replace)
      .write(fmt::format("{}{}\n", kMarkerPrefix, kTraceVersion));
} catch (const fs::filesystem_error& error) {
  throw Error(fmt::format("cannot use {}: {}", error.path1().string(), error.code().message()));
}

uint32_t joinTrace(const std::string& folder) {
  uint32_t process = 0;
  while (!createFolder(processFolder(folder, process))) ++process;
  return process;
}

std::shared_ptr<Consumer> createTraceWriter(const std::string& folder, uint32_t process) {
  return std::make_shared<TraceWriter>(processFolder(folder, process));
}

}  // namespace ocelot::generators
