#include "ocelot/devices/cpu/object_cache.h"

#include <fcntl.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hydrazine/descriptor.h"

namespace ocelot::cpu {
namespace {

namespace fs = llvm::sys::fs;

/// LLVM's pruning touches only files with this prefix.
constexpr const char* kFilePrefix = "/llvmcache-";

/// Has a byte for each `kTallyUnit` that any process has added since the folder was last pruned.
constexpr const char* kTallyFile = "/added";
constexpr uint64_t kTallyUnit = 4096;
/// Pruning reads the whole folder, so it makes room for this share of the limit at once.
constexpr uint64_t kSpareShare = 8;

std::string hashOf(llvm::StringRef first, llvm::StringRef second) {
  llvm::BLAKE3 hash;
  hash.update(first);
  hash.update(second);
  return llvm::toHex(hash.final<16>(), /*LowerCase=*/true);
}

/// What is in the folder will be executed.
bool makePrivateFolder(const std::string& folder) {
  fs::create_directories(folder, /*IgnoreExisting=*/true, fs::owner_all);
  struct stat status = {};
  return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// Writing a file beyond the process's limit would kill it.
bool mayWrite(uint64_t bytes) {
  rlimit limit = {};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur;
}

/// Counts an addition. False if it may not have fitted in the room that was left, and then the
/// count starts again.
bool fitsInRoom(const std::string& folder, uint64_t bytes, uint64_t room) {
  const std::string path = folder + kTallyFile;
  const std::string marks(bytes / kTallyUnit + 1, '.');
  const hydrazine::Descriptor tally(
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR));
  struct stat status = {};
  const bool fits = fstat(tally.get(), &status) == 0 && mayWrite(status.st_size + marks.size()) &&
                    write(tally.get(), marks.data(), marks.size()) == std::ssize(marks) &&
                    (status.st_size + marks.size()) * kTallyUnit <= room;
  if (!fits) unlink(path.c_str());
  return fits;
}

}  // namespace

ObjectCache::ObjectCache(std::string folder, uint64_t bytes)
    : folder_(std::move(folder)), bytes_(bytes) {
  if (isEnabled() && !makePrivateFolder(folder_)) folder_.clear();
}

std::string ObjectCache::keyFor(const llvm::Module& module, std::string_view context) {
  llvm::SmallString<0> bitcode;
  llvm::raw_svector_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  return hashOf(context, bitcode);
}

std::string ObjectCache::pathOf(const std::string& key) const {
  return folder_ + kFilePrefix + key;
}

// A file is a hash of its key and its object, and then the object.

std::unique_ptr<llvm::MemoryBuffer> ObjectCache::find(const std::string& key) const {
  const std::string path = pathOf(key);
  const auto file = llvm::MemoryBuffer::getFile(
      path, /*IsText=*/false, /*RequiresNullTerminator=*/false, /*IsVolatile=*/true);
  if (!file) return nullptr;
  const llvm::StringRef object = (*file)->getBuffer().substr(key.size());
  if (!(*file)->getBuffer().starts_with(hashOf(key, object))) return nullptr;
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return llvm::MemoryBuffer::getMemBufferCopy(object);
}

void ObjectCache::add(const std::string& key, const llvm::MemoryBuffer& object) const {
  const uint64_t bytes = key.size() + object.getBufferSize();
  if (bytes > bytes_ || !mayWrite(bytes)) return;
  // Other processes see the file whole or not at all. LLVM's own temporary files would install
  // signal handlers in the host.
  int descriptor = -1;
  llvm::SmallString<128> partial;
  if (fs::createUniqueFile(pathOf("partial-%%%%%%%%"), descriptor, partial, fs::OF_None,
                           fs::owner_read | fs::owner_write)) {
    return;
  }
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  stream << hashOf(key, object.getBuffer()) << object.getBuffer();
  stream.close();
  if (stream.has_error() || fs::rename(partial, pathOf(key))) fs::remove(partial);
  stream.clear_error();

  // The limit may have been lowered, so the tally alone does not decide.
  const uint64_t room = bytes_ / kSpareShare;
  llvm::pruneCache(folder_,
                   {.Interval = std::chrono::minutes(fitsInRoom(folder_, bytes, room) ? 1 : 0),
                    .Expiration = std::chrono::seconds(0),
                    .MaxSizePercentageOfAvailableSpace = 0,
                    .MaxSizeBytes = bytes_ - room});
}

}  // namespace ocelot::cpu
