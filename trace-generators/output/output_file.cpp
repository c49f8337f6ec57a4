#include "trace-generators/output/output_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <boost/scope_exit.hpp>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "hydrazine/error.h"

namespace ocelot::generators {
namespace {

int openFlags(OutputFile::Mode mode) {
  if (mode == OutputFile::Mode::Append) return O_APPEND;
  return O_CREAT | (mode == OutputFile::Mode::Create ? O_EXCL : O_TRUNC);
}

}  // namespace

OutputFile::OutputFile(std::string path, Mode mode)
    : name_(std::move(path)),
      descriptor_(open(name_.c_str(), O_WRONLY | O_CLOEXEC | openFlags(mode), 0666)) {
  if (descriptor_.get() < 0) fail();
}

OutputFile OutputFile::standardOutput() {
  return {"standard output", hydrazine::Descriptor::duplicate(STDOUT_FILENO)};
}

OutputFile OutputFile::standardError() {
  return {"standard error", hydrazine::Descriptor::duplicate(STDERR_FILENO)};
}

void OutputFile::fail() const {
  const std::string cause = std::strerror(errno);
  throw hydrazine::Error("cannot write " + name_ + ": " + cause);
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::extendList(std::string_view opening, std::string_view items,
                            std::string_view ending) {
  const int file = descriptor_.get();
  while (flock(file, LOCK_EX) != 0 && errno == EINTR) {
  }
  BOOST_SCOPE_EXIT_ALL(file) { flock(file, LOCK_UN); };
  // Appending would put the bytes after the ending.
  fcntl(file, F_SETFL, 0);
  const off_t place = lseek(file, -static_cast<off_t>(ending.size()), SEEK_END);
  if (place < 0) fail();
  try {
    write(std::string(place > std::ssize(opening) ? "," : "").append(items).append(ending));
  } catch (const hydrazine::Error&) {
    // A full disk still has room for the ending where it was.
    if (ftruncate(file, place + static_cast<off_t>(ending.size())) == 0) {
      lseek(file, place, SEEK_SET);
      write(ending);
    }
    throw;
  }
}

bool createFolder(const std::string& path) {
  std::error_code error;
  const bool isNew = std::filesystem::create_directories(path, error);
  if (error) throw hydrazine::Error("cannot make the folder " + path + ": " + error.message());
  return isNew;
}

}  // namespace ocelot::generators
