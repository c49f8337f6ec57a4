#include "ocelot/runtime/capture/folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>

#include "ocelot/runtime/capture/capture_file.h"
#include "ocelot/trace/source.h"
#include "trace-generators/output/output_file.h"

namespace ocelot::runtime::capture {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostNameLetters = 64;
constexpr std::string_view kDraftSuffix = ".unfinished";

[[noreturn]] void failToWriteIn(const std::string& folder) {
  throw hydrazine::Error(
      fmt::format("cannot write a capture in {}: {}", folder, std::strerror(errno)));
}

/// Without namespaces, template arguments and whatever a shell would need quoted.
std::string shortName(const std::string& kernel) {
  std::string name = trace::namesOf(kernel).back().substr(0, kMostNameLetters);
  std::ranges::replace_if(name, [](unsigned char letter) { return !std::isalnum(letter); }, '_');
  return name;
}

/// Fails if `to` exists. File systems lack either the first call or the second.
bool renameToNew(const std::string& from, const std::string& to) {
  return renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0 ||
         (link(from.c_str(), to.c_str()) == 0 && unlink(from.c_str()) == 0);
}

}  // namespace

Draft::Draft(const std::string& folder) {
  for (unsigned attempt = 0; file_.get() < 0; ++attempt) {
    path_ = fmt::format("{}/.{}-{}{}", folder, getpid(), attempt, kDraftSuffix);
    file_ = hydrazine::Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (file_.get() < 0 && errno != EEXIST) failToWriteIn(folder);
  }
}

Draft::~Draft() {
  if (!path_.empty()) unlink(path_.c_str());
}

Folder::Folder(const Settings& settings)
    : path_(fs::absolute(settings.folder)), prefix_(settings.prefix), suffix_(settings.suffix) {
  generators::createFolder(path_);
  if (access(path_.c_str(), W_OK | X_OK) != 0) failToWriteIn(path_);
}

uint64_t Folder::unusedRun() const {
  uint64_t unused = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const std::string name = entry.path().filename();
    uint32_t run = 0;
    if (name.starts_with(prefix_) &&
        std::from_chars(&name[prefix_.size()], &name[name.size()], run).ec == std::errc{}) {
      unused = std::max(unused, uint64_t{run} + 1);
    }
  }
  return unused;
}

std::string Folder::publish(Draft& draft, uint64_t launch, const std::string& kernel) {
  // Held until the first name shows other processes that the number is taken.
  const hydrazine::Descriptor lock(run_ ? -1 : open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!run_) {
    flock(lock.get(), LOCK_EX);
    run_ = unusedRun();
  }
  for (;; ++*run_) {
    const std::string path = fs::path(path_) / fmt::format("{}{}-{:06}-{}{}", prefix_, *run_,
                                                           launch, shortName(kernel), suffix_);
    if (renameToNew(draft.path_, path)) {
      draft.path_.clear();
      return path;
    }
    if (errno != EEXIST) failToWriteIn(path_);
  }
}

std::vector<std::string> findCaptures(const std::vector<std::string>& paths) {
  std::vector<std::string> found;
  for (const std::string& path : paths) {
    if (access(path.c_str(), R_OK) != 0) {
      throw hydrazine::Error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
    }
    if (!fs::is_directory(path)) {
      found.push_back(path);
      continue;
    }
    std::vector<std::string> inside;
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
      const fs::path& file = entry.path();
      if (file.extension() != kDraftSuffix &&
          (file.extension() == Settings().suffix || looksLikeCapture(file))) {
        inside.push_back(file);
      }
    }
    if (inside.empty()) throw hydrazine::Error(path + " holds no capture");
    std::ranges::sort(inside, [](const std::string& a, const std::string& b) {
      return strverscmp(a.c_str(), b.c_str()) < 0;
    });
    found.insert(found.end(), inside.begin(), inside.end());
  }
  return found;
}

}  // namespace ocelot::runtime::capture
