#include "trace-generators/file/stored_trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <tuple>

#include "hydrazine/numbers.h"
#include "hydrazine/text.h"
#include "trace-generators/file/encoding.h"
#include "trace-generators/file/records.h"
#include "trace-generators/file/replay.h"

namespace ocelot::generators {
namespace {

namespace fs = std::filesystem;
using hydrazine::Error;
using Outcome = trace::KernelLaunch::Outcome;

[[noreturn]] void refuseTrace(const std::string& path, const Error& error) {
  const bool damaged = dynamic_cast<const Damage*>(&error) != nullptr;
  throw Error(
      fmt::format("{} {}: {}", path, damaged ? "is damaged" : "cannot be read", error.what()));
}

/// Calls `use` with a reader of the file. `Caught` is what is then blamed on the file.
template <typename Caught = Error, typename Use>
auto withChunks(const std::string& path, Use use) {
  std::ifstream input(path, std::ios::binary);
  if (!input) refuseTrace(path, Error(std::strerror(errno)));
  try {
    ChunkReader chunks(input);
    return use(chunks);
  } catch (const Caught& error) {
    refuseTrace(path, error);
  }
}

std::optional<Chunk> firstChunk(ChunkReader& chunks, ChunkType type) {
  const std::optional<Chunk> chunk = chunks.next();
  if (chunk && chunk->type != type) throw Damage("a chunk is of the wrong type");
  return chunk;
}

/// A launch is written only after its module, so that is never cut short.
std::string_view moduleChunk(ChunkReader& chunks) {
  const std::optional<Chunk> chunk = firstChunk(chunks, ChunkType::Module);
  if (!chunk) throw Damage("it ends too early");
  return chunk->bytes;
}

std::string modulePathOf(const StoredTrace::Launch& launch) {
  return fs::path(launch.path).replace_filename(moduleFileName(launch.module));
}

std::optional<uint32_t> numberAfter(std::string_view prefix, std::string_view text) {
  if (!text.starts_with(prefix)) return std::nullopt;
  return hydrazine::wholeNumber<uint32_t>(text.substr(prefix.size()));
}

void checkMarker(const std::string& folder) {
  const std::string path = fs::path(folder) / kTraceMarker;
  if (!fs::exists(folder)) throw Error("there is no trace " + folder + ": it does not exist");
  if (!fs::is_regular_file(path)) {
    throw Error(folder + " is not a trace; name the folder that was given to `ocelot run --trace`");
  }
  const auto version = numberAfter(kMarkerPrefix, hydrazine::trim(hydrazine::readFile(path)));
  try {
    if (!version) throw Damage("it does not give a version");
    checkTraceVersion(*version);
  } catch (const Error& error) {
    refuseTrace(path, error);
  }
}

std::vector<fs::path> sortedEntries(const std::string& folder) {
  std::vector<fs::path> entries(fs::directory_iterator(folder), {});
  std::sort(entries.begin(), entries.end());
  return entries;
}

}  // namespace

StoredTrace::StoredTrace(const std::string& folder) try {
  checkMarker(folder);
  for (const fs::path& entry : sortedEntries(folder)) {
    if (const auto process = numberAfter(kProcessPrefix, entry.filename().string())) {
      addProcess(entry, *process);
    }
  }
  std::ranges::stable_sort(launches_, {}, [](const Launch& each) {
    return std::tuple(each.launch.process, each.launch.number, each.launch.child);
  });
} catch (const fs::filesystem_error& error) {
  throw Error(fmt::format("cannot read {}: {}", error.path1().string(), error.code().message()));
}

void StoredTrace::addProcess(const std::string& folder, uint32_t process) {
  ++processes_;
  const size_t first = launches_.size();
  uint64_t launchFiles = 0;
  for (const fs::path& file : sortedEntries(folder)) {
    bytes_ += fs::file_size(file);
    if (!file.filename().string().starts_with(kLaunchPrefix)) continue;
    ++launchFiles;
    addLaunch(file, process);
  }
  for (const Launch& launch : std::span(launches_).subspan(first)) {
    if (modules_.emplace(launch.module, nullptr).second) {
      withChunks(modulePathOf(launch), [](ChunkReader& chunks) { moduleChunk(chunks); });
    }
  }
  checkEnd(folder, process, launchFiles);
}

void StoredTrace::addLaunch(const std::string& path, uint32_t process) {
  withChunks(path, [&](ChunkReader& chunks) {
    std::optional<Chunk> chunk = firstChunk(chunks, ChunkType::Launch);
    if (!chunk) {
      gaps_.push_back(path + " ends before its first whole chunk, and is left out");
      return;
    }
    Launch& added = launches_.emplace_back(Launch{decodeLaunch(chunk->bytes), path});
    added.fileBytes = fs::file_size(path);
    added.launch.process = process;
    while ((chunk = chunks.next()) && chunk->type == ChunkType::Events) {
      added.events += chunk->events;
    }
    added.launch.outcome = chunk ? outcomeIn(*chunk) : Outcome::Truncated;
    if (!chunk) {
      gaps_.push_back(fmt::format(
          "{} is truncated; it is read up to its last whole chunk, after {} warp instructions",
          path, added.events));
    }
  });
}

void StoredTrace::checkEnd(const std::string& folder, uint32_t process, uint64_t launchFiles) {
  const std::string path = fs::path(folder) / kProcessEndName;
  std::optional<uint64_t> launches;
  if (fs::exists(path)) {
    withChunks(path, [&](ChunkReader& chunks) {
      if (const auto chunk = firstChunk(chunks, ChunkType::ProcessEnd)) {
        launches = FieldReader(chunk->bytes).number();
      }
    });
  }
  if (!launches) {
    gaps_.push_back(fmt::format(
        "process {} has no end: it was killed, ran out of disk, called _exit, or is still running",
        process));
  } else if (*launches > launchFiles) {
    gaps_.push_back(fmt::format("{} holds {} of its {} launches", folder, launchFiles, *launches));
  }
}

std::shared_ptr<const trace::KernelCode> StoredTrace::codeOf(const Launch& launch) {
  std::shared_ptr<const ir::Module>& module = modules_[launch.module];
  if (!module) {
    module = withChunks(modulePathOf(launch), [](ChunkReader& chunks) {
      return std::make_shared<ir::Module>(decodeModule(moduleChunk(chunks)));
    });
  }
  std::shared_ptr<const trace::KernelCode>& code = kernels_[{launch.module, launch.symbol}];
  if (!code) {
    const auto kernel = std::ranges::find(module->functions, launch.symbol, &ir::Function::name);
    if (kernel == module->functions.end() || !kernel->isDefined()) {
      refuseTrace(launch.path, Damage("its module lacks its kernel"));
    }
    code = std::make_shared<trace::KernelCode>(module, *kernel);
  }
  return code;
}

void StoredTrace::replay(Pipeline& pipeline) {
  for (const Launch& stored : launches_) {
    if (!pipeline.selects(stored.symbol, stored.launch.number)) continue;
    trace::KernelLaunch launch = stored.launch;
    launch.code = codeOf(stored);
    const auto generator = pipeline.generatorFor(launch);
    if (!pipeline.needsEvents()) {
      generator->initialize(launch);
      generator->finish();
      continue;
    }
    withChunks<Damage>(stored.path, [&](ChunkReader& chunks) {
      firstChunk(chunks, ChunkType::Launch);
      generators::replay(chunks, launch, *generator);
    });
  }
}

}  // namespace ocelot::generators
