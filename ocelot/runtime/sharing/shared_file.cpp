#include "ocelot/runtime/sharing/shared_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "ocelot/runtime/object.h"

namespace ocelot::runtime {
namespace {

struct stat statusOf(int descriptor) {
  struct stat status = {};
  require(fstat(descriptor, &status) == 0);
  return status;
}

}  // namespace

FileName FileName::of(int descriptor) {
  return {getpid(), descriptor, statusOf(descriptor).st_ino};
}

Descriptor FileName::open() const {
  require(process > 0);
  require(process != getpid(), Status::InvalidContext);
  const std::string path = fmt::format("/proc/{}/fd/{}", process, descriptor);
  // The number may have come to mean some other file, which is not even to be opened.
  std::error_code error;
  if (std::filesystem::read_symlink(path, error).string().starts_with("/memfd:ocelot-")) {
    Descriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
    if (file.get() >= 0 && statusOf(file.get()).st_ino == inode) {
      return file;
    }
  }
  fail(Status::InvalidHandle,
       fmt::format("cannot open a handle of process {}: it must still hold what it exported, run "
                   "as the same user and share this process's PID namespace",
                   process));
}

uint64_t fileBytes(int descriptor) {
  const struct stat status = statusOf(descriptor);
  require(status.st_size > 0 && !S_ISDIR(status.st_mode));
  return status.st_size;
}

SharedPage::SharedPage(int descriptor, uint64_t bytes) : bytes_(bytes) {
  require(fileBytes(descriptor) >= bytes);
  void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (mapped == MAP_FAILED) {
    fail(Status::InvalidValue, fmt::format("cannot map a shared file: {}", std::strerror(errno)));
  }
  words_ = static_cast<uint64_t*>(mapped);
}

SharedPage::~SharedPage() { munmap(words_, bytes_); }

void raiseTo(uint64_t& word, uint64_t value) {
  const std::atomic_ref shared(word);
  for (uint64_t seen = shared; seen < value && !shared.compare_exchange_weak(seen, value);) {
  }
}

}  // namespace ocelot::runtime
