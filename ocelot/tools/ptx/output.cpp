#include "ocelot/tools/ptx/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "hydrazine/descriptor.h"
#include "hydrazine/log.h"

namespace ocelot::tools::ptx {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failToWrite(const std::string& path, int error = errno) {
  throw hydrazine::Error(fmt::format("cannot write {}: {}", path, std::strerror(error)));
}

void writeAll(int descriptor, std::string_view bytes, const std::string& path) {
  if (descriptor < 0) failToWrite(path);
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) failToWrite(path);
    if (written > 0) bytes.remove_prefix(written);
  }
}

}  // namespace

PendingFiles::~PendingFiles() {
  for (const File& file : files_) unlink(file.temporary.c_str());
}

void PendingFiles::checkWritable(const std::string& path) const {
  if (path.empty()) return;
  std::error_code ignored;
  for (const std::string& input : inputs_) {
    if (fs::is_regular_file(path, ignored) &&
        fs::equivalent(input == "-" ? "/dev/stdin" : input, path, ignored)) {
      throw UsageError(fmt::format("{} is an input; name another file to write", path));
    }
  }
  if (fs::is_directory(path, ignored)) failToWrite(path, EISDIR);
  const fs::path subject =
      fs::exists(path, ignored) ? path : fs::absolute(path).parent_path().string();
  if (access(subject.c_str(), W_OK) != 0) failToWrite(path);
}

void PendingFiles::add(const std::string& path, std::string_view contents) {
  if (path.empty() || path == "/dev/stdout") {
    return writeAll(STDOUT_FILENO, contents, "standard output");
  }
  checkWritable(path);
  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    const hydrazine::Descriptor device(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    return writeAll(device.get(), contents, path);
  }
  // A symbolic link stays, and what it leads to is replaced.
  const fs::path real = fs::weakly_canonical(fs::absolute(path));
  if (std::ranges::count(files_, real.string(), &File::path) != 0) {
    throw UsageError(path + " is named for two outputs");
  }
  const fs::path temporary =
      real.parent_path() / fmt::format(".ocelot-{}-{}.tmp", getpid(), files_.size());
  hydrazine::Descriptor file(
      open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.get() < 0) failToWrite(path);
  files_.push_back({temporary, real});
  writeAll(file.get(), contents, path);
  if (exists) fchmod(file.get(), old.st_mode & ACCESSPERMS);
  if (close(file.release()) != 0) failToWrite(path);
}

void PendingFiles::commit() {
  for (const File& file : files_) {
    if (rename(file.temporary.c_str(), file.path.c_str()) != 0) failToWrite(file.path);
  }
  files_.clear();
}

void writeOutput(const Options& options, std::string_view text) {
  PendingFiles files(options.files);
  files.add(options.output, text);
  files.commit();
}

void writeModules(const Options& options, const std::vector<ModuleText>& modules) {
  std::error_code error;
  if (options.output.ends_with('/') || fs::is_directory(options.output, error)) {
    fs::create_directories(options.output, error);
    if (error) failToWrite(options.output, error.value());
    PendingFiles files(options.files);
    for (const auto& [source, text] : modules) {
      const std::string stem =
          source->file == "-" ? "stdin" : fs::path(source->file).stem().string();
      const std::string name = fmt::format("{}.{}.{}.ptx", stem, source->number, source->target);
      files.add(fs::path(options.output) / name, text);
    }
    return files.commit();
  }
  if (modules.size() == 1) return writeOutput(options, modules.front().text);

  std::string all;
  for (const auto& [source, text] : modules) {
    all.append(source->banner()).append(text).append(text.ends_with('\n') ? "" : "\n");
  }
  writeOutput(options, all);
  if (!options.output.empty()) {
    hydrazine::logWarning(fmt::format(
        "{} holds {} modules, which only `ocelot ptx` reads together; choose one with --module or "
        "--kernel, or write each to a file with -o FOLDER/",
        options.output, modules.size()));
  }
}

}  // namespace ocelot::tools::ptx
